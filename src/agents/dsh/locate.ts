import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import satisfies from 'semver/functions/satisfies';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { exists, readTextIfPresent } from '../../platform/files';
import { runProcess } from '../../platform/process';
import { programsOnPath } from '../../platform/programs';
import { findProgram } from '../find-program';
import { ADVICE, dshNotFound, OLDEST_NODE } from './advice';

/** DSH's script, from the folder into which it was installed. */
export const DSH_SCRIPT = join('node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js');

const manifestSchema = z.object({
  version: z.string().optional(),
  engines: z.object({ node: z.string().optional() }).optional(),
});

/** The `package.json` in a folder. Undefined where there is none that can be read. */
export function manifestIn(folder: string): Promise<z.infer<typeof manifestSchema> | undefined> {
  return readTextIfPresent(join(folder, 'package.json'))
    .then((text = '') => manifestSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}

/** Turns a command into one that can run: the program found, and a script given a Node that is new enough. */
export async function locateDsh(command: string[], env: NodeJS.ProcessEnv): Promise<string[]> {
  const [program = 'dsh', ...args] = command;
  const found = isScript(program) && (await exists(program)) ? program : await findProgram(program, env);
  if (!found) throw dshNotFound(program);

  if (/^node(\.exe)?$/i.test(basename(found))) {
    const script = args.find(isScript);
    if (script && !(await exists(script))) throw dshNotFound(script);
    // DSH starts in a folder of its own, where a relative path would lead nowhere.
    const node = await firstUsableNode([found], env, script);
    return [node, ...args.map((arg) => (arg === script ? resolve(arg) : arg))];
  }
  // npm links `dsh` to a script, which would otherwise take the first Node on PATH, however old.
  const target = await realpath(found);
  return isScript(target) ? [await findNode(env, target), target, ...args] : [found, ...args];
}

/** A Node that can run DSH: one on PATH, or this process's own unless that is really Electron. */
export async function findNode(env: NodeJS.ProcessEnv, script?: string): Promise<string> {
  return firstUsableNode(
    [...programsOnPath('node', env), ...(process.versions.electron ? [] : [process.execPath])],
    env,
    script,
  );
}

async function firstUsableNode(
  candidates: string[],
  env: NodeJS.ProcessEnv,
  script?: string,
): Promise<string> {
  // The script is `lib/bin.js` in DSH's package, and each release says there which Node it needs.
  const manifest = script ? await manifestIn(dirname(dirname(await realpath(script)))) : undefined;
  const stated = manifest?.engines?.node;
  const seen: string[] = [];
  for (const node of new Set(candidates)) {
    const run = await runProcess({
      command: node,
      args: ['--version'],
      cwd: homedir(),
      env,
      timeoutMs: 30_000,
    });
    const version = /^v(\d\S*)/.exec(run.stdout.toString())?.[1];
    if (version && satisfies(version, stated ?? `>=${OLDEST_NODE}`)) return node;
    seen.push(`${node} is ${version ?? 'not working'}`);
  }
  throw new CodedError(
    'spawn-unavailable',
    ADVICE.wrongNode(stated ?? `${OLDEST_NODE} or newer`, seen.join(', ') || 'there is none on PATH'),
  );
}

function isScript(path: string): boolean {
  return /\.[cm]?js$/.test(path);
}
