import { join } from 'node:path';
import { sleep, systemClock } from '../../platform/clock';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { parseConfig } from './parse';
import { type Config, configSchema } from './schema';

export const CONFIG_FILE = 'config.json';
export const SETTINGS_FILE = 'settings.json';

const SAVE_MS = 200;

/** The defaults, then the editor's mirrored settings, then the repository's own file. */
export async function loadConfig(stateDir: string): Promise<Config> {
  const [settings, own] = await Promise.all(
    [SETTINGS_FILE, CONFIG_FILE].map(async (name) => {
      const file = join(stateDir, name);
      const text = await readSettled(file);
      return text === undefined ? {} : parseConfig(text, file);
    }),
  );
  return configSchema.parse({ ...settings, ...own });
}

/** Editors empty a file before they write it, and a gate must not be off for that moment. */
async function readSettled(file: string): Promise<string | undefined> {
  const text = await readTextIfPresent(file);
  return text === '' ? sleep(systemClock, SAVE_MS).then(() => readTextIfPresent(file)) : text;
}

/** Stores the editor's settings unjudged: a wrong one must stop operations, not fall back to a laxer default. */
export async function mirrorSettings(stateDir: string, settings: Record<string, unknown>): Promise<void> {
  const file = join(stateDir, SETTINGS_FILE);
  const header = "// A copy of the editor's tower.* settings. Change them in the editor.\n";
  const content = `${header}${JSON.stringify(settings, null, 2)}\n`;
  if ((await readTextIfPresent(file)) !== content) await writeAtomic(file, content);
}
