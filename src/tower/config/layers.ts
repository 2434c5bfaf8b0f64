import { join } from 'node:path';
import { sleep, systemClock } from '../../platform/clock';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { ImportNeeded } from '../model/dsh-tower';
import { parseConfig } from './parse';
import { type Config, configSchema } from './schema';

export const CONFIG_FILE = 'config.json';
const MIRRORS = { common: 'settings.json', workspace: 'workspace-settings.json' };
/** Each overrules those before it. */
export const LAYER_FILES = [MIRRORS.common, MIRRORS.workspace, CONFIG_FILE];

/** The editor's `tower.*` settings, by key without the prefix. */
export interface EditorSettings {
  /** The user's and the main checkout's, which every window can see. */
  common: Record<string, unknown>;
  /** What the open workspace adds. A window on a worktree cannot know that, and leaves it as it was. */
  workspace?: Record<string, unknown>;
}

const SAVE_MS = 200;

/** The defaults, then the editor's mirrored settings, then the repository's own file. */
export async function loadConfig(stateDir: string): Promise<Config> {
  const layers = await Promise.all(
    LAYER_FILES.map(async (name) => {
      const file = join(stateDir, name);
      const text = await readSettled(file);
      if (text === undefined) return {};
      try {
        return parseConfig(text, file);
      } catch (error) {
        const isTheirs = name === CONFIG_FILE && (await import('./dsh-tower-keys')).isDshTowerConfig(text);
        throw isTheirs ? new ImportNeeded('config-invalid', file) : error;
      }
    }),
  );
  return configSchema.parse(Object.assign({}, ...layers));
}

/** Editors empty a file before they write it, and a gate must not be off for that moment. */
async function readSettled(file: string): Promise<string | undefined> {
  const text = await readTextIfPresent(file);
  return text === '' ? sleep(systemClock, SAVE_MS).then(() => readTextIfPresent(file)) : text;
}

/** Stores the editor's settings unjudged: a wrong one must stop operations, not fall back to a laxer default. */
export async function mirrorSettings(stateDir: string, { common, workspace }: EditorSettings): Promise<void> {
  if (workspace) await mirror(join(stateDir, MIRRORS.workspace), workspace);
  await mirror(join(stateDir, MIRRORS.common), common);
}

async function mirror(file: string, settings: Record<string, unknown>): Promise<void> {
  const header = "// A copy of the editor's tower.* settings. Change them in the editor.\n";
  const content = `${header}${JSON.stringify(settings, null, 2)}\n`;
  if ((await readTextIfPresent(file)) !== content) await writeAtomic(file, content);
}
