import { randomUUID } from 'node:crypto';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { entryAt, unlessMissing } from '../../../platform/files';
import { freePort } from '../../../platform/ports';
import type { Totals } from '../../runtime';
import { type AcpPreset, objectIn, type Run } from './preset';

const ANSWER_MS = 5000;

const sessionAnswer = z.object({
  cost: z.number(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
});
const configAnswer = z.object({ model: z.string() });
const providersAnswer = z.object({
  providers: z.array(z.object({ id: z.string(), options: z.object({ apiKey: z.unknown() }).partial() })),
});

/** Asks the HTTP server that OpenCode runs beside ACP. Undefined where it has no such answer. */
type Ask = <T>(path: string, schema: z.ZodType<T>) => Promise<T | undefined>;

const commandOutput = z.object({ metadata: z.object({ exit: z.int() }) });

export const opencode: AcpPreset = {
  id: 'opencode',
  name: 'OpenCode',
  command: ['opencode', 'acp'],
  package: 'opencode-ai',
  signIn: 'opencode auth login',
  tested: '1.19.5',
  reportsCost: true,
  projectSettings: ['.opencode', 'opencode.json', 'opencode.jsonc'],

  async setUp(run) {
    if (run.isConfined) await addIgnoreFiles(run);
    // Without a password, any program on this machine could give it orders through that server.
    const [port, password] = [await freePort(new Set()), randomUUID()];
    const ask = asking(port, password);
    return {
      args: ['--port', String(port)],
      env: {
        OPENCODE_SERVER_USERNAME: 'tower',
        OPENCODE_SERVER_PASSWORD: password,
        OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(run)),
      },
      modes: ['tower'],
      totals: (sessionId) => totalsOf(ask, sessionId),
      isSignedOut: (model) => usesFreeModelUnasked(ask, model),
    };
  },

  // Its settings are in a folder of their own, which is not writable.
  ownFiles(env, home) {
    const cache = join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'opencode');
    const data = join(env.XDG_DATA_HOME ?? join(home, '.local', 'share'), 'opencode');
    const state = join(env.XDG_STATE_HOME ?? join(home, '.local', 'state'), 'opencode');
    return { state: [cache, data, state], settings: [] };
  },

  // A call's first title is the tool's name.
  identify: (_, firstTitle) => ({ name: firstTitle }),

  exitCodeOf: ({ rawOutput }) => commandOutput.safeParse(rawOutput).data?.metadata.exit,
};

/** By default it asks for nothing. An agent's own rules come last and so win, and no user has any for this one. */
function configFor({ access, isConfined, env }: Run): object {
  const beyondReading = access === 'write' ? 'ask' : 'deny';
  const permission = {
    edit: beyondReading,
    ...(isConfined ? { external_directory: 'allow' } : { bash: beyondReading, webfetch: beyondReading }),
    // A subagent would inherit none of these rules, and its use is not in the session's.
    task: 'deny',
    // It would ask a person whether to make the same call yet again.
    doom_loop: 'deny',
  };
  const given = objectIn(env.OPENCODE_CONFIG_CONTENT);
  return {
    ...given,
    // A title costs a request that it does not report.
    agent: { ...objectIn(given.agent), tower: { mode: 'primary', permission }, title: { disable: true } },
  };
}

/** It adds this file to each folder of settings that lacks it, and does not start where it cannot. */
async function addIgnoreFiles({ env, home, cwd }: Run): Promise<void> {
  const own = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode');
  await mkdir(own, { recursive: true });
  const ignored = ['node_modules', 'package.json', 'package-lock.json', 'bun.lock', '.gitignore'];
  for (const folder of [
    own,
    join(home, '.opencode'),
    join(cwd, '.opencode'),
    env.OPENCODE_CONFIG_DIR ?? own,
  ]) {
    // A worker could have made its worktree's folder a link to anywhere.
    const entry = folder.startsWith(cwd) ? await entryAt(folder) : await unlessMissing(stat(folder));
    const file = join(folder, '.gitignore');
    if (entry?.isDirectory() && !(await entryAt(file))) await writeFile(file, ignored.join('\n'));
  }
}

function asking(port: number, password: string): Ask {
  const headers = { authorization: `Basic ${btoa(`tower:${password}`)}` };
  return (path, schema) =>
    fetch(`http://127.0.0.1:${port}/${path}`, { headers, signal: AbortSignal.timeout(ANSWER_MS) })
      .then(async (response) => schema.parse(await response.json()))
      .catch(() => undefined);
}

/** Over ACP it reports only the last request of a turn, and only when the turn has ended. */
async function totalsOf(ask: Ask, sessionId: string): Promise<Totals | undefined> {
  const session = await ask(`session/${encodeURIComponent(sessionId)}`, sessionAnswer);
  if (!session) return undefined;
  const { input, output, reasoning, cache } = session.tokens;
  return { tokens: input + output + reasoning + cache.read + cache.write, cost: session.cost };
}

/** With no sign-in it falls back on a hosted free model, which would get the user's code. */
async function usesFreeModelUnasked(ask: Ask, model: string | undefined): Promise<boolean> {
  if (!model?.startsWith('opencode/') || (await ask('config', configAnswer))?.model === model) return false;
  const hosted = (await ask('config/providers', providersAnswer))?.providers.find(
    ({ id }) => id === 'opencode',
  );
  return !hosted || hosted.options.apiKey === 'public';
}
