import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

// Not in the checkout, whose repository and instruction files DSH and other agents would find by looking upwards.
// Not in the system's temp folder, where DSH's sandbox lets agents write, so that a test could not see its limits.
const cache = join(homedir(), '.cache/tower-scout-tests');
const parent = join(cache, 'scratch');
mkdirSync(parent, { recursive: true });
const root = realpathSync(mkdtempSync(join(parent, 'run-')));
process.once('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

// A scratch folder is no repository until a test makes it one, and the developer's git settings stay out.
// A test process that another one started works in the folders of both.
process.env.GIT_CEILING_DIRECTORIES = [root, process.env.GIT_CEILING_DIRECTORIES]
  .filter(Boolean)
  .join(delimiter);
process.env.GIT_CONFIG_GLOBAL = join(root, 'gitconfig');
process.env.GIT_CONFIG_NOSYSTEM = '1';
// Newer gits tidy up in the background, while a test copies or removes the repository.
writeFileSync(process.env.GIT_CONFIG_GLOBAL, '[maintenance]\nauto = false\n');
// Compiled code is shared by all tests, and stays out of the developer's own cache.
process.env.XDG_CACHE_HOME = process.env.NODE_COMPILE_CACHE = join(cache, 'compiled');

/** A new empty folder, removed when the test process exits. */
export function scratchFolder(name = 'case') {
  return mkdtempSync(join(root, `${name}-`));
}

/** Polls until the probe gives something truthy, and returns that. */
export async function eventually<T>(
  what: string,
  probe: () => T | Promise<T>,
  timeoutMs = Number(process.env.TOWER_TEST_PATIENCE_MS ?? 90_000),
) {
  const began = Date.now();
  for (;;) {
    const started = Date.now();
    const value = await probe();
    if (value) return value;
    if (Date.now() > began + timeoutMs) throw new Error(`Timed out waiting for ${what}`);
    // A costly probe must leave the cores to what it waits for, and the more so in a long wait.
    await sleep(Math.min(25 + (Date.now() - started) + (Date.now() - began) / 10, 500));
  }
}
