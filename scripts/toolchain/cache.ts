import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import { FileLock } from '../../src/platform/lock';

export const ROOT = join(__dirname, '../..');
export const CACHE = join(ROOT, '.cache');

/** The folder of a tool in the cache. One process installs it while others wait; a finished one is never touched. */
export async function cached(name: string, install: (folder: string) => void | Promise<void>) {
  const folder = join(CACHE, name);
  const unfinished = `${folder}.unfinished`;
  if (isCached(name)) return folder;

  const lock = new FileLock(`${folder}.lock`);
  await lock.removeIfDead();
  await lock.hold(
    async () => {
      if (isCached(name)) return;
      console.log(`Installing ${name} into .cache…`);
      writeFileSync(unfinished, '');
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder);
      await install(folder);
      rmSync(unfinished);
    },
    { patienceMs: 30 * 60_000 },
  );
  return folder;
}

export function isCached(name: string) {
  return existsSync(join(CACHE, name)) && !existsSync(join(CACHE, `${name}.unfinished`));
}

/** Runs a command to its end and gives its output, which is shown only where it fails. */
export function execute(command: string, args: string[], cwd = ROOT, env: NodeJS.ProcessEnv = {}) {
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
  const { status, stdout, stderr, error } = spawn.sync(command, args, options);
  if (status === 0) return stdout;
  throw new Error(`\`${[command, ...args].join(' ')}\` failed:\n${error?.message ?? stdout + stderr}`);
}

/** Whether a desktop program could show its window. */
export function hasScreen() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
}
