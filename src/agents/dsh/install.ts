import { copyFile, mkdir, rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { CodedError } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { exists, renamePatiently } from '../../platform/files';
import { FileLock } from '../../platform/lock';
import { runProcess } from '../../platform/process';
import { headAndTail, printable } from '../../platform/text';
import { withoutEditorVariables } from '../../platform/environment';
import { findProgram } from '../find-program';
import { DSH_SCRIPT, findNode } from './locate';

export interface InstallRequest {
  /** Holds `pinned-package.json` and `pinned-package-lock.json`. */
  pinsFolder: string;
  installFolder: string;
  env: NodeJS.ProcessEnv;
  log: Log;
  signal: AbortSignal;
}

// DSH's packages disagree about their peers, and none needs an install script.
const NPM_CI = 'npm ci --legacy-peer-deps --ignore-scripts --no-audit --no-fund';
const INSTALL_LIMIT_MS = 20 * 60_000;

/** Installs the tested DSH. The folder appears whole or not at all, so a cancelled install is never used. */
export async function installDsh(request: InstallRequest): Promise<void> {
  const { installFolder, signal } = request;
  const node = await findNode(request.env);
  const { Path, PATH = Path, ...others } = withoutEditorVariables(request.env);
  const env = { ...others, PATH: [PATH, dirname(node)].join(delimiter) };
  if (!(await findProgram('npm', env))) {
    throw new CodedError('spawn-unavailable', 'npm was not found. Install Node with npm, then try again.');
  }

  const lock = new FileLock(`${installFolder}.lock`);
  await lock.removeIfDead();
  await lock.hold(
    async () => {
      // Another window may have done it while this one waited.
      if (!(await exists(join(installFolder, DSH_SCRIPT)))) await runNpm({ ...request, env });
    },
    { patienceMs: INSTALL_LIMIT_MS, signal },
  );
}

async function runNpm({ pinsFolder, installFolder, env, log, signal }: InstallRequest): Promise<void> {
  const staging = `${installFolder}.partial`;
  try {
    await mkdir(staging, { recursive: true });
    for (const file of ['package.json', 'package-lock.json']) {
      await copyFile(join(pinsFolder, `pinned-${file}`), join(staging, file));
    }
    const { exitCode, stopped, stderr } = await runProcess({
      command: NPM_CI,
      shell: true,
      cwd: staging,
      env,
      timeoutMs: INSTALL_LIMIT_MS,
      signal,
      onOutput: (chunk) => log(printable(chunk.toString()).trimEnd()),
    });
    if (exitCode !== 0) {
      const why = stopped ?? headAndTail(printable(stderr.toString()).trim(), 600);
      throw new CodedError(
        'spawn-unavailable',
        `npm did not install DSH. Check the network and try again.\n${why}`,
      );
    }
    await rm(installFolder, { recursive: true, force: true });
    await renamePatiently(staging, installFolder);
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}
