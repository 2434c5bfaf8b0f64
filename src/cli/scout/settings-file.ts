import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { CodedError, messageOf } from '../../platform/errors';
import { entryAt, expandHome } from '../../platform/files';
import { readUpTo } from '../../platform/input-file';
import { parseJsonc } from '../../platform/jsonc';
import { LIMITS } from '../../platform/limits';
import { isRecord } from '../../platform/records';
import { clip } from '../../platform/text';
import { checkSettings, DEFAULT_CONFIG } from '../../scout/settings';
import { nearest } from '../../tower/model/spelling';

const KEYS = Object.keys(DEFAULT_CONFIG).map((field) => `scout.${field}`);

export interface Settings {
  /** Null where the user has none, and Scout has its defaults. */
  file: string | null;
  /** Those that the file sets, without `scout.`. */
  values: Record<string, unknown>;
}

/** Where a user's settings may be: in Tower & Scout's own file, or else in VS Code's. */
export function userFiles(
  platform = process.platform,
  env = process.env,
  home = homedir(),
): [own: string, editors: string] {
  // A relative path would lead into whichever repository the command runs in.
  const folderIn = (variable: string | undefined, usual: string): string =>
    variable && isAbsolute(variable) ? variable : join(home, usual);
  const folders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, 'Library/Application Support'),
    win32: folderIn(env.APPDATA, 'AppData/Roaming'),
  };
  const folder = folders[platform] ?? folderIn(env.XDG_CONFIG_HOME, '.config');
  return [join(folder, 'tower-scout/settings.json'), join(folder, 'Code/User/settings.json')];
}

/**
 * Scout's settings outside the editor: those of the named file, or else of the first of the user's that exists.
 * Any flaw rejects, since the default in place of a setting could spend more, or delete in another folder.
 */
export async function readSettings(
  named?: string,
  usual: readonly string[] = userFiles(),
): Promise<Settings> {
  const file = named === undefined ? await firstPresent(usual) : resolve(expandHome(named));
  return { file, values: file === null ? {} : parseSettings(await readText(file), file) };
}

export function describeSource({ file }: Settings): string {
  return file === null
    ? `Scout has its default settings. To change them, write ${userFiles()[0]}.`
    : `Scout's settings are from ${file}.`;
}

/** A link that leads nowhere is present, and so is a file that cannot be looked at. Reading them says what is wrong. */
async function firstPresent(files: readonly string[]): Promise<string | null> {
  for (const file of files) if (await entryAt(file).catch(() => true)) return file;
  return null;
}

async function readText(file: string): Promise<string> {
  const entry = await stat(file).catch(() => undefined);
  // A pipe would be empty when it is read again, which would mean the defaults.
  if (entry && !entry.isFile()) {
    throw new CodedError('config-invalid', `${file} is not a file. Name a file of settings.`);
  }
  return readUpTo(LIMITS.requestBytes, createReadStream(file), file).catch((error: unknown) => {
    throw new CodedError('config-invalid', messageOf(error), { cause: error });
  });
}

function parseSettings(text: string, file: string): Settings['values'] {
  const invalid = (flaws: string): Error =>
    new CodedError('config-invalid', `${file}: ${flaws} Correct the file and try again.`);
  const document = parseJsonc(text, (flaw) => invalid(`${flaw}.`), { asEditor: true });
  if (document === undefined) return {};
  if (!isRecord(document)) throw invalid('It must hold an object, such as {"scout.maxProbes": 20}.');

  const values: Settings['values'] = {};
  const flaws: string[] = [];
  for (const [key, value] of Object.entries(document).flatMap(dotted)) {
    if (KEYS.includes(key)) values[key.slice('scout.'.length)] = value;
    else if (key === 'scout') flaws.push('"scout" must be an object.');
    else if (/^\s*scout(\.|\s*$)/i.test(key) || KEYS.includes(`scout.${key}`)) {
      const meant = nearest(key.includes('.') ? key : `scout.${key}`, KEYS);
      flaws.push(`Scout has no setting "${clip(key, 100)}"; the nearest is "${meant}".`);
    }
  }
  flaws.push(...checkSettings(values).problems.map(({ field, message }) => `scout.${field}: ${message}`));
  if (flaws.length > 0) throw invalid(flaws.join(' '));
  return values;
}

function dotted([key, value]: [string, unknown]): [string, unknown][] {
  if (key.toLowerCase() !== 'scout' || !isRecord(value)) return [[key, value]];
  return Object.entries(value).map(([field, inner]) => [`${key}.${field}`, inner]);
}
