import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isSea } from 'node:sea';
import { findHost } from '../../bridge/client';
import { CodedError, messageOf } from '../../platform/errors';
import { locateProgram } from '../../platform/programs';
import { printable, tail } from '../../platform/text';
import type { Context } from '../dsh';
import { towerScript } from './copies';
import { NoHostError, type RemoteTower } from './remote-tower';

const START_LIMIT_MS = 60_000;
const KEPT_OUTPUT_CHARS = 1000;

/** Starts `tower serve` for a repository. Returns false where a host runs already. */
export async function startHost(context: Context, { folder, stateDir }: RemoteTower): Promise<boolean> {
  if (await findHost(stateDir, { needsHost: true })) return false;
  const script = towerScript();
  if (!script) throw new NoHostError(folder);

  // DSH as a single executable cannot run a script, so there Node must come from PATH.
  const host = spawn(isSea() ? nodeOnPath() : process.execPath, [script, 'serve', ...thisDsh()], {
    cwd: folder,
    env: hostEnvironment(context),
    // When DSH ends, however it ends, the channel closes and the host stops at a safe point.
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    detached: true,
    windowsHide: true,
  });
  let output = '';
  host.stderr?.setEncoding('utf8').on('data', (text: string) => {
    output = tail(output + text, KEPT_OUTPUT_CHARS);
  });
  try {
    await new Promise((resolve, reject) => {
      // Its first line comes once it is hosting.
      host.stdout?.on('data', resolve);
      host.on('error', (error) =>
        reject(new Error(`${error.message}. It needs Node 20.19 or newer on PATH.`)),
      );
      once(host, 'close', { signal: AbortSignal.timeout(START_LIMIT_MS) }).then(
        () => reject(new Error(printable(output).trim())),
        () => reject(new Error('It did not answer in time.')),
      );
    });
    return true;
  } catch (error) {
    host.kill();
    throw new CodedError('spawn-unavailable', `The Tower host did not start: ${messageOf(error)}`);
  }
}

function nodeOnPath(): string {
  try {
    return locateProgram('node');
  } catch {
    throw new CodedError(
      'spawn-unavailable',
      'The Tower host did not start: it needs Node 20.19 or newer on PATH.',
    );
  }
}

/** DSH has loaded the `.env` of the folder it started in. That must not reach every mission's checks. */
function hostEnvironment(context: Context): NodeJS.ProcessEnv {
  const sources = context.get('launchEnvironment');
  const inherited = Object.entries(process.env).filter(
    ([name]) => sources?.get(name)?.source !== 'project-env',
  );
  return {
    ...Object.fromEntries(inherited),
    ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
  };
}

/** Has the host run its agents on this very DSH, which need not be on PATH. The desktop app has no such command. */
function thisDsh(): string[] {
  if (process.versions.electron) return [];
  return ['--dsh', process.execPath, ...(isSea() ? [] : process.argv.slice(1, 2))];
}
