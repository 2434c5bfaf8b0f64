import type { Confinement } from './confinement';
import { messageOf } from './errors';
import { phrase, type Phrase } from './phrase';
import { runProcess } from './process';
import { programsOnPath } from './programs';
import { printable } from './text';

const TRIAL_MS = 30_000;

/** The search paths with which a sandbox has started. A failure is not kept, since the user may put it right. */
const proven = new Set<string | undefined>();

/** Starts a sandbox. Where that fails, it gives the cause and the fix. A confinement that is given is tried in any case. */
export async function whyNoSandbox(
  env: NodeJS.ProcessEnv,
  confinement?: Confinement,
): Promise<Phrase | undefined> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return phrase('There is no sandbox on this system. On Windows, work in WSL 2 to have one.');
  }
  if (process.platform === 'linux' && programsOnPath('bwrap', env).length === 0) {
    return phrase(
      'The sandbox needs bubblewrap, and bwrap is not on PATH. Install it, as with `sudo apt install bubblewrap`.',
    );
  }
  const failure =
    proven.has(env.PATH) && !confinement ? undefined : await trial(env, confinement).catch(messageOf);
  if (failure === undefined) {
    proven.add(env.PATH);
    return undefined;
  }
  proven.delete(env.PATH);
  if (process.platform === 'linux' && /namespace|uid.map|not permitted|permission denied/i.test(failure)) {
    return phrase(
      'The sandbox needs user namespaces. Allow them: on Ubuntu with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, in a container by its security options. ({0})',
      failure,
    );
  }
  return phrase(
    'The sandbox did not start ({0}). Put that right, and see that Tower does not itself run in a sandbox.',
    failure,
  );
}

async function trial(
  env: NodeJS.ProcessEnv,
  sandbox: Confinement = { writable: [], readOnly: [], hidden: [] },
): Promise<string | undefined> {
  const ran = await runProcess({ command: ':', shell: true, cwd: '/', env, sandbox, timeoutMs: TRIAL_MS });
  if (ran.exitCode === 0) return undefined;
  const [said] = printable(ran.stderr.toString()).trim().split('\n');
  return said === undefined || said === '' ? (ran.stopped ?? `exit code ${ran.exitCode ?? '?'}`) : said;
}
