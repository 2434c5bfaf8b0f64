import { access, chmod, constants } from 'node:fs/promises';
import { join } from 'node:path';
import {
  cleanupBwrapMountPoints,
  wrapCommandWithSandboxLinux,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import type { Confinement } from './confinement';
import { exists } from './files';
import { locateProgram } from './programs';

// The library's manager has one policy for the whole process, starts proxies and takes over the signals. With the
// network open none of that is needed, so this calls the two functions beneath it. The version is pinned.

const MACOS_DEVICES = ['/dev/stdout', '/dev/stderr', '/dev/null', '/dev/tty', '/dev/dtracehelper'];

/** The shell line that runs `command` so confined. Call `release` once for each, after its last run. */
export async function wrap(command: string, paths: Confinement, env: NodeJS.ProcessEnv): Promise<string> {
  const { writable, readOnly, hidden, unixSockets } = paths;
  const common = { command, binShell: '/bin/sh', needsNetworkRestriction: false };
  // Only what is listed is writable. `allowByDefault` merely leaves out the library's own list of protected
  // files, which it would look for, and make placeholders of, in whichever folder this process was started.
  const writes = { allowOnly: [], denyWithinAllow: [], allowByDefault: true as const };
  if (process.platform === 'darwin') {
    const line = wrapCommandWithSandboxMacOS({
      ...common,
      allowPty: true,
      readConfig: { denyOnly: [], literalDenyOnly: hidden, literalAllowWithinDeny: within(hidden, writable) },
      writeConfig: {
        ...writes,
        literalAllowOnly: [...writable, ...MACOS_DEVICES],
        literalDenyWithinAllow: [...readOnly, ...hidden.filter((path) => !within([path], writable).length)],
      },
    });
    // A bare name could be found in the worktree.
    return line.replace(/^env /, '/usr/bin/env ');
  }
  return wrapCommandWithSandboxLinux({
    ...common,
    bwrapPath: locateProgram('bwrap', env),
    allowAllUnixSockets: unixSockets,
    seccompConfig: unixSockets ? undefined : { applyPath: await seccompHelper() },
    readConfig: { denyOnly: [], literalDenyOnly: hidden },
    writeConfig: { ...writes, literalAllowOnly: writable, literalDenyWithinAllow: readOnly },
  });
}

/** The library removes its placeholders when the last sandbox of this process is released. */
export function release(): void {
  if (process.platform === 'linux') cleanupBwrapMountPoints();
}

function within(folders: string[], paths: string[]): string[] {
  return paths.filter((path) => folders.some((folder) => path.startsWith(`${folder}/`)));
}

/** The program that blocks Unix sockets. Where the library does not find it, it silently does without. */
async function seccompHelper(): Promise<string> {
  const shipped = join(__dirname, 'seccomp', process.arch, 'apply-seccomp');
  const vendor = join(__dirname, '../../node_modules/@anthropic-ai/sandbox-runtime/vendor');
  const helper = __filename.endsWith('.ts')
    ? join(vendor, 'seccomp', process.arch, 'apply-seccomp')
    : shipped;
  if (!(await exists(helper))) throw new Error(`${helper} is missing`);
  // Unpacking an extension or a package may drop the bit.
  await access(helper, constants.X_OK).catch(() => chmod(helper, 0o755));
  return helper;
}
