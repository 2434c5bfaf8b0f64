import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unlessMissing, writeAtomic } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { CONFIG_FILE } from '../config/layers';
import { type Refusal, refuse } from '../gates/blockers';
import { type Context, waiterOf } from '../runtime/context';
import { busy } from './busy';
import { keepHistory, keepOriginal } from './originals';
import type { ImportPlan } from './plan';
import { configText } from './settings';

/**
 * Writes the copies, our archive, the state and the configuration, in that order. Until the state is
 * replaced, dsh-tower's files are untouched. After that, a configuration that only dsh-tower accepts stops
 * every merge until another import has converted it. So a crash anywhere loses nothing and opens no gate.
 */
export function applyImport(context: Context, { records, config }: ImportPlan): Promise<Refusal | undefined> {
  const {
    store,
    repository: { stateDir },
  } = context;
  const configFile = join(stateDir, CONFIG_FILE);
  const originals = [
    ...(records ? [{ file: store.file, bytes: records.original }] : []),
    ...(config?.original ? [{ file: configFile, bytes: config.original }] : []),
  ];
  return store.exclusively(async () => {
    for (const { file, bytes } of originals) {
      if ((await unlessMissing(readFile(file)))?.equals(bytes)) continue;
      return refuse(busy(phrase('{0} changed during the import.', file), step('Quit DSH.')));
    }
    for (const { file, bytes } of originals) await keepOriginal(stateDir, basename(file), bytes);
    if (records) {
      await keepHistory(stateDir);
      await store.replace(structuredClone(records.state));
    }
    if (config && !config.isUnchanged) await writeAtomic(configFile, configText(config));
    return undefined;
  }, waiterOf(context));
}
