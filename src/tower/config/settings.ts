import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CodedError } from '../../platform/errors';
import { underWriteLock } from '../../platform/file-update';
import { entryAt, readTextIfPresent, unlessMissing, writeAtomic } from '../../platform/files';
import type { Waiter } from '../../platform/waiting';
import { MOST_SHARED_BYTES, SHARED_FILE } from './committed';
import { EMPTY_CONFIG, EMPTY_SHARED_CONFIG, holdsJson, withoutValue, withValue } from './edit';
import { combine, CONFIG_FILE, type Layers, readLocalLayers } from './layers';
import { parseConfig } from './parse';
import { CONFIG_KEYS, configSchema, type Values } from './schema';

/** Where a value comes from. Each overrules those before it. */
export const SOURCES = ['default', 'editor', 'workspace', 'committed', 'repository'] as const;

export interface Setting {
  key: string;
  value: unknown;
  source: (typeof SOURCES)[number];
  /** The committed value that takes its place once a person trusts it. */
  untrusted?: unknown;
  /** The committed value, where this clone's own file has the key too. */
  overruled?: unknown;
}

interface WorkingTree {
  stateDir: string;
  foundIn: string;
}

export function configFile(stateDir: string): string {
  return join(stateDir, CONFIG_FILE);
}

/** The working file, which counts only once it is committed on the base. */
export function sharedFile({ foundIn }: WorkingTree): string {
  return join(foundIn, SHARED_FILE);
}

/** Every value in force, and the layer that gave it. */
export async function settingsOf(stateDir: string, layers: Layers): Promise<Setting[]> {
  const config = await combine(stateDir, layers);
  const given = { ...layers, default: config, committed: layers.committed.values };
  const wrong = Object.fromEntries((layers.committed.wrong ?? []).map(({ key, value }) => [key, value]));
  const teams: Record<string, unknown> = { ...wrong, ...layers.committed.values };
  return CONFIG_KEYS.map((key) => {
    const waiting = config.untrusted?.settings.find((each) => each.key === key);
    const source = SOURCES.findLast((name) => key in given[name] && !(waiting && name === 'committed'));
    return {
      key,
      value: config[key],
      source: source ?? 'default',
      ...(waiting && { untrusted: waiting.value }),
      ...(source === 'repository' && key in teams && { overruled: teams[key] }),
    };
  });
}

/** Whether nobody has given the key a value, not even one that waits for trust. */
export function isUnset(settings: readonly Setting[], key: string): boolean {
  return settings.some((each) => each.key === key && each.source === 'default' && !('untrusted' in each));
}

/** What a person could share: their own values of these keys, where they differ from the default and the team has none. */
export function ownValues(settings: readonly Setting[], keys: readonly string[]): Partial<Values> {
  const defaults: Record<string, unknown> = configSchema.parse({});
  const own = settings
    .filter(({ key, value }) => keys.includes(key) && !isDeepStrictEqual(value, defaults[key]))
    .filter((each) => each.source !== 'committed' && !('untrusted' in each) && !('overruled' in each));
  return Object.fromEntries(own.map(({ key, value }) => [key, value]));
}

/**
 * Sets these keys in the repository's file, all or none. Undefined removes a key. The file that results must be valid as a whole.
 * Values that depend on the present ones are given as a function, which runs under the file's lock.
 */
export async function writeSettings(
  stateDir: string,
  given: Partial<Values> | (() => Promise<Partial<Values>>),
  waiter?: Waiter,
): Promise<void> {
  const file = configFile(stateDir);
  await underWriteLock(file, waiter, async () => {
    const values = typeof given === 'function' ? await given() : given;
    const before = (await readTextIfPresent(file)) ?? EMPTY_CONFIG;
    let after: string;
    try {
      // Adding a key to an emptied file would hide that the others are gone.
      if (!holdsJson(before)) parseConfig(before, file);
      after = withValues(before, values);
      parseConfig(after, file);
    } catch (error) {
      // If the file on disk is at fault, this names its lines, or says that it is dsh-tower's.
      await readLocalLayers(stateDir);
      throw error;
    }
    // A file that is a link, say into the user's dotfiles, stays one.
    if (after !== before) await writeAtomic((await unlessMissing(realpath(file))) ?? file, after);
  });
}

/** Sets these keys in the `.tower/config.json` of a working tree, to be committed. Returns the file's path. */
export async function writeSharedSettings(
  tree: WorkingTree,
  values: Partial<Values>,
  waiter?: Waiter,
): Promise<string> {
  const file = sharedFile(tree);
  await underWriteLock(configFile(tree.stateDir), waiter, async () => {
    // A link that came with the clone could lead anywhere.
    const [folder, entry] = await Promise.all([entryAt(dirname(file)), entryAt(file)]);
    if ((folder && !folder.isDirectory()) || (entry && !entry.isFile())) {
      throw new CodedError(
        'config-invalid',
        `${file} must be a plain file in a plain folder. Remove what is in its place, and try again.`,
      );
    }
    const before = (await readTextIfPresent(file)) ?? EMPTY_SHARED_CONFIG;
    const after = withValues(holdsJson(before) ? before : `${before}\n{}\n`.trimStart(), values);
    parseConfig(after, file, { onUnknown: () => undefined });
    if (Buffer.byteLength(after) > MOST_SHARED_BYTES) {
      throw new CodedError(
        'config-invalid',
        `${file} would be over the limit of ${MOST_SHARED_BYTES / 1024} KiB. Move long commands into a script.`,
      );
    }
    const isOnlyOpened = !entry && Object.keys(values).length === 0;
    if (after !== before || isOnlyOpened) await writeAtomic(file, after);
  });
  return file;
}

function withValues(text: string, values: Partial<Values>): string {
  return CONFIG_KEYS.filter((key) => key in values).reduce(
    (sofar, key) =>
      values[key] === undefined ? withoutValue(sofar, key) : withValue(sofar, key, values[key]),
    text,
  );
}
