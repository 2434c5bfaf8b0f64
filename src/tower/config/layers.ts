import { join } from 'node:path';
import { sleep, systemClock } from '../../platform/clock';
import { CodedError } from '../../platform/errors';
import { exists, readTextIfPresent, writeAtomic } from '../../platform/files';
import { readStoredText } from '../../platform/stored-file';
import { ImportNeeded } from '../model/dsh-tower';
import type { Committed } from './committed';
import { parseConfig } from './parse';
import { type Config, CONFIG_KEYS, configSchema, type Values } from './schema';
import { notYetTrusted } from './trust';
import { needsTrust } from './trust-table';

export const CONFIG_FILE = 'config.json';
const CONFIG_COPY = 'config.last-good.json';
const MIRRORS = { common: 'settings.json', workspace: 'workspace-settings.json' };
/** Each overrules those before it. */
export const LAYER_FILES = [MIRRORS.common, MIRRORS.workspace, CONFIG_FILE];

/** The editor's `tower.*` settings, by key without the prefix. */
export interface EditorSettings {
  /** The user's and the main checkout's, which every window can see. */
  common: Record<string, unknown>;
  /** What the open workspace adds. A window on a worktree cannot know that, and leaves it as it was. */
  workspace?: Record<string, unknown>;
  /** The checkout's settings file is empty or cut short, so the values that were copied earlier stay. */
  isPartial?: boolean;
}

const SAVE_MS = 200;

/** Each overrules those before it, and the first the defaults. */
export interface Layers {
  editor: Partial<Values>;
  workspace: Partial<Values>;
  committed: Committed;
  repository: Partial<Values>;
}

/** Puts the layers together. A committed value that this clone's own file overrules needs no trust. */
export async function combine(
  stateDir: string,
  { editor, workspace, committed, repository }: Layers,
): Promise<Config> {
  const own = configSchema.parse({ ...editor, ...workspace });
  const all = { ...own, ...committed.values };
  const asking = CONFIG_KEYS.filter(
    (key) => key in committed.values && !(key in repository) && needsTrust(key, all[key], own[key]),
  );
  const settings = await notYetTrusted(stateDir, [
    ...asking.map((key) => ({ key, value: all[key] })),
    ...committed.unknown,
  ]);
  const binding = Object.entries(committed.values).filter(
    ([name]) => !settings.some(({ key }) => key === name),
  );
  // Parsing copies the values, which are remembered between calls.
  const values = configSchema.parse({ ...own, ...Object.fromEntries(binding), ...repository });
  return settings.length > 0 ? { ...values, untrusted: { settings } } : values;
}

/** The layers that are files of this clone. */
export async function readLocalLayers(stateDir: string): Promise<Omit<Layers, 'committed'>> {
  const [editor = {}, workspace = {}, repository = {}] = await Promise.all(
    LAYER_FILES.map(async (name) => {
      const file = join(stateDir, name);
      const text = await readSettled(file);
      if (text === undefined) return {};
      try {
        return parseConfig(text, file);
      } catch (error) {
        const isTheirs = name === CONFIG_FILE && (await import('./dsh-tower-keys')).isDshTowerConfig(text);
        throw isTheirs ? new ImportNeeded('config-invalid', file) : await withWayOut(error, stateDir, name);
      }
    }),
  );
  return { editor, workspace, repository };
}

async function withWayOut(error: unknown, stateDir: string, name: string): Promise<unknown> {
  const copy = join(stateDir, CONFIG_COPY);
  if (!(error instanceof CodedError) || (name === CONFIG_FILE && !(await exists(copy)))) return error;
  const wayOut =
    name === CONFIG_FILE
      ? `An earlier version that Tower could read is in ${copy}.`
      : "It is a copy of the editor's settings: correct those, or open the repository in the editor to renew it.";
  return new CodedError(error.code, `${error.detail} ${wayOut}`, { cause: error });
}

/** Keeps the last `config.json` that could be read. Only a person puts it back, since it may lack the newest gates. */
export async function keepConfigCopy(stateDir: string): Promise<void> {
  const [file, copy] = [join(stateDir, CONFIG_FILE), join(stateDir, CONFIG_COPY)];
  const text = await readTextIfPresent(file);
  if (text !== undefined && text !== (await readTextIfPresent(copy)) && tryParse(text)) {
    await writeAtomic(copy, text);
  }
}

function tryParse(text = ''): Partial<Values> | undefined {
  try {
    return parseConfig(text, '');
  } catch {
    return undefined;
  }
}

/** Editors empty a file before they write it, which is no reason to refuse a call. */
async function readSettled(file: string): Promise<string | undefined> {
  const unreadable = (flaw: string): Error =>
    new CodedError(
      'config-invalid',
      `${file} cannot be read: ${flaw}. Put the file back, or delete it for no settings.`,
    );
  const text = await readStoredText(file, unreadable);
  return text === '' ? sleep(systemClock, SAVE_MS).then(() => readStoredText(file, unreadable)) : text;
}

/** Stores the editor's settings unjudged: a wrong one must stop operations, not fall back to a laxer default. */
export async function mirrorSettings(
  stateDir: string,
  { common, workspace, isPartial }: EditorSettings,
): Promise<void> {
  if (workspace) await mirror(join(stateDir, MIRRORS.workspace), workspace, isPartial);
  await mirror(join(stateDir, MIRRORS.common), common, isPartial);
}

async function mirror(file: string, given: Record<string, unknown>, isPartial = false): Promise<void> {
  const settings = isPartial ? { ...given, ...tryParse(await readTextIfPresent(file)) } : given;
  const header = "// A copy of the editor's tower.* settings. Change them in the editor.\n";
  const content = `${header}${JSON.stringify(settings, null, 2)}\n`;
  if ((await readTextIfPresent(file)) !== content) await writeAtomic(file, content);
}
