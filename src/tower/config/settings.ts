import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { readTextIfPresent, unlessMissing, writeAtomic } from '../../platform/files';
import { FileLock } from '../../platform/lock';
import type { Waiter } from '../../platform/waiting';
import { EMPTY_CONFIG, holdsJson, withValue } from './edit';
import { CONFIG_FILE, LAYER_FILES, loadConfig } from './layers';
import { parseConfig } from './parse';
import { type Config, CONFIG_KEYS, type ConfigKey } from './schema';

/** Where a value comes from: the default, then one name for each of `LAYER_FILES`. */
export const SOURCES = ['default', 'editor', 'workspace', 'repository'] as const;

export interface Setting {
  key: ConfigKey;
  value: unknown;
  source: (typeof SOURCES)[number];
}

export function configFile(stateDir: string): string {
  return join(stateDir, CONFIG_FILE);
}

/** Every value in force, and the layer that gave it. */
export async function readSettings(stateDir: string): Promise<Setting[]> {
  const config = await loadConfig(stateDir);
  const layers = await Promise.all(
    LAYER_FILES.map((name) => join(stateDir, name)).map(async (file) =>
      parseConfig((await readTextIfPresent(file)) ?? '{}', file),
    ),
  );
  return CONFIG_KEYS.map((key) => ({
    key,
    value: config[key],
    source: SOURCES[layers.findLastIndex((layer) => key in layer) + 1] ?? 'default',
  }));
}

/**
 * Sets these keys in the repository's file, all or none. The file that results must be valid as a whole.
 * Values that depend on the present ones are given as a function, which runs under the file's lock.
 */
export async function writeSettings(
  stateDir: string,
  given: Partial<Config> | (() => Promise<Partial<Config>>),
  waiter?: Waiter,
): Promise<void> {
  const file = configFile(stateDir);
  const lock = new FileLock(`${file}.lock`);
  // The write is atomic, so a holder that died has left nothing to repair.
  await lock.removeIfDead();
  await lock.hold(async () => {
    const values = typeof given === 'function' ? await given() : given;
    const before = (await readTextIfPresent(file)) ?? EMPTY_CONFIG;
    let after = before;
    try {
      // Adding a key to an emptied file would hide that the others are gone.
      if (!holdsJson(before)) parseConfig(before, file);
      for (const key of CONFIG_KEYS) if (key in values) after = withValue(after, key, values[key]);
      parseConfig(after, file);
    } catch (error) {
      // If the file on disk is at fault, this names its lines, or says that it is dsh-tower's.
      await loadConfig(stateDir);
      throw error;
    }
    // A file that is a link, say into the user's dotfiles, stays one.
    if (after !== before) await writeAtomic((await unlessMissing(realpath(file))) ?? file, after);
  }, waiter);
}
