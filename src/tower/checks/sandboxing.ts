import { type Confinement, SANDBOX_COMPLAINTS } from '../../platform/confinement';
import { phrase, type Phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { whyNoSandbox } from '../../platform/sandbox-trouble';
import type { Config } from '../config/schema';
import type { Blocker } from '../gates/blockers';
import type { Context } from '../runtime/context';
import { confinementFor } from '../worktrees/sandbox';

/** How a configured command may run: confined, not at all, or as the user, which `trouble` may explain. */
interface Sandboxing {
  confinement?: Confinement;
  blocker?: Blocker;
  trouble?: Phrase;
}

export async function sandboxingIn(
  context: Pick<Context, 'repository' | 'git' | 'config'>,
  path: string,
  env: NodeJS.ProcessEnv,
): Promise<Sandboxing> {
  const { config } = context;
  if (config['sandbox.commands'] === 'off') return {};
  const trouble = await whyNoSandbox(env);
  if (!trouble) return { confinement: await confinementFor(context, config, { path, mayWrite: true }, env) };
  return needsSandbox(config) ? { blocker: sandboxUnavailable(config, trouble) } : { trouble };
}

/** Whether commands are refused where the sandbox cannot start. */
export function needsSandbox({
  'sandbox.commands': mode,
  'sandbox.runUnconfined': mayGoWithout,
}: Config): boolean {
  return mode === 'required' || (mode === 'auto' && !mayGoWithout);
}

export function sandboxUnavailable(config: Config, trouble: Phrase): Blocker {
  const otherwise =
    config['sandbox.commands'] === 'required'
      ? step('Until then no command runs, since sandbox.commands is required.')
      : step('Or let checks and set-up run without the sandbox, with all your rights.', 'config', {
          key: 'sandbox.runUnconfined',
          value: true,
        });
  return {
    code: 'sandbox-unavailable',
    detail: trouble,
    remedy: [step('Make the sandbox available, and try again.'), otherwise],
  };
}

/** Where a command's output may be the sandbox's own complaint, finds out whether that can start at all. */
export async function failureToStart(
  output: string,
  confinement: Confinement,
  env: NodeJS.ProcessEnv,
): Promise<Phrase | undefined> {
  return SANDBOX_COMPLAINTS.some((start) => output.includes(start))
    ? whyNoSandbox(env, confinement)
    : undefined;
}

const DENIAL = /\bEPERM\b|operation not permitted/i;
const IN_GIT_FOLDER = /\.git\/.*read-only file ?system/i;
const SOCKET = /socket|\.sock\b|\b(listen|connect) EPERM/i;

/** Names the setting that may help, where a failure looks like the sandbox's doing. */
export function hintsFor(
  output: string,
  { unixSockets }: Confinement,
  platform = process.platform,
): Phrase[] {
  const isDenied = DENIAL.test(output);
  const isWrite = /EROFS|read-only file ?system/i.test(output) || (platform === 'darwin' && isDenied);
  const isSocket = platform === 'linux' && !unixSockets && isDenied && SOCKET.test(output);
  return [
    isWrite &&
      (IN_GIT_FOLDER.test(output)
        ? phrase('The git folder is always read-only in the sandbox. Tower checks out submodules itself.')
        : phrase('The sandbox may have stopped a write. To allow a folder, add it to sandbox.writable.')),
    isSocket &&
      phrase('The sandbox may have stopped a Unix socket. To allow those, set sandbox.unixSockets.'),
  ].filter((hint) => hint !== false);
}
