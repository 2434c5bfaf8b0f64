import { basename, resolve } from 'node:path';
import { confined, SANDBOX_COMPLAINTS } from '../../platform/confinement';
import { openSandbox } from '../../platform/sandbox';
import type { AgentProcess } from '../agent-process';
import type { ConversationRequest } from '../runtime';
import type { Row } from './rows';

/** A command line that starts a profile of DSH, in its parts. */
interface DshCommand {
  program: string[];
  profile: string;
  more: string[];
}

/** Undefined for the command line of any other agent, and for a DSH on another machine. */
export function parseDshCommand(command: string[]): DshCommand | undefined {
  const flag = command.findIndex((word) => /^(--profile(=.+)?|acp)$/.test(word));
  const program = command.slice(0, Math.max(flag, 0));
  const isDsh = (word: string): boolean =>
    /^(dsh(\.\w+)?|deepseek-harness.*)$/i.test(basename(word)) || /@deepseek-ai[\\/]dsh\b/.test(word);
  // Behind `docker`, `ssh` or `wsl`, DSH could not read a patch file of this machine.
  const [first = ''] = program;
  const isLocal = isDsh(first) || /^(node|npx|pnpm|bunx)(\.\w+)?$/i.test(basename(first));
  if (!isLocal || !program.some(isDsh)) return undefined;
  const words = command.slice(flag);
  if (words[0] === '--profile') words.shift();
  const [profile = '', ...more] = words;
  return { program, profile: profile.replace('--profile=', ''), more };
}

/** ACP cannot tell DSH what a role may write, so its sandbox is set for the whole process. */
export async function startDshForAcp(
  { program, profile, more }: DshCommand,
  { access, cwd, sandbox: confinement }: ConversationRequest,
  env: NodeJS.ProcessEnv,
): Promise<AgentProcess> {
  const { startWithOverlay } = await import('./overlay');
  const sandbox = access === 'write' ? 'workspace-write' : 'read-only';
  const ours = confinement && (await openSandbox(confinement, env));
  const starting = startWithOverlay({
    launch: { command: program, env: { ...env, DSH_PERMISSION_MODE: sandbox } },
    profile,
    sandbox,
    // DSH starts in a folder of its own, so that it does not read the worktree's `.env`.
    more: more.map((word, index) => (more[index - 1] === '--patch' ? resolve(cwd, word) : word)),
    rows: (userRows) => [
      // The user's default preset may allow more than the role does.
      { id: 'permission', config: { presets: { [sandbox]: { sandbox, approval: 'ask' } } } },
      // This tool would move the conversation out of its worktree.
      { id: 'tool-working-directory', disabled: true },
      ...defaultModelRow(userRows),
      ...(ours ? [runnerRow(ours.script)] : []),
    ],
  });
  void starting
    .then((agent) => agent.ended)
    .finally(() => ours?.close())
    .catch(() => undefined);
  return starting;
}

/** Has DSH run shell commands in Tower's sandbox. It passes a runner bubblewrap's options first, up to `--`. */
function runnerRow(script: string): Row {
  const runnerCommand = confined(`until [ "$1" = -- ]; do shift || exit; done; shift\n${script}`, []);
  return { id: 'sandbox', config: { runnerCommand, runnerFailureSignatures: SANDBOX_COMPLAINTS } };
}

/** The `acp` row names a model of its own. Unless the user has changed that row, their default applies. */
function defaultModelRow(userRows: Row[]): Row[] {
  const configOf = (id: string): Row['config'] => userRows.find((row) => row.id === id)?.config;
  const usual = configOf('agent-default-model');
  if (!usual || configOf('acp')) return [];
  return [{ id: 'acp', config: { provider: usual.provider, model: usual.model } }];
}
