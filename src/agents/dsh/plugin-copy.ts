import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing, writeAtomic } from '../../platform/files';

/** The user's DSH loads a copy of the plugin, because the extension's folder changes with every update. */
export function pluginCopyPath(dshHome: string): string {
  return join(dshHome, 'tower-mode', 'plugin.mjs');
}

/** Brings a copy up to this release. Where DSH was never connected it writes nothing. */
export async function updatePluginCopy(dshHome: string, pluginPath: string): Promise<void> {
  const copy = await unlessMissing(readFile(pluginCopyPath(dshHome)));
  if (!copy) return;
  const current = await readFile(pluginPath);
  if (!current.equals(copy)) await writeAtomic(pluginCopyPath(dshHome), current);
}
