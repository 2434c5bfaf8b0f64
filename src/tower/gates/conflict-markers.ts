import { join } from 'node:path';
import { entryAt, readTextIfPresent } from '../../platform/files';
import { type Blocker, some } from '../model/blockers';

export async function markersBlocker(
  folder: string,
  candidates: readonly string[],
): Promise<Blocker | undefined> {
  const files: string[] = [];
  for (const file of new Set(candidates)) {
    const path = join(folder, file);
    const text = (await entryAt(path))?.isFile() ? await readTextIfPresent(path) : undefined;
    if (text !== undefined && /^(<{7}|>{7})( |$)/m.test(text)) files.push(file);
  }
  if (files.length === 0) return undefined;
  const remedy = 'Finish the resolution, remove the markers, and call tower_commit.';
  return { code: 'conflict-markers', detail: `Conflict markers are left in ${some(files)}.`, remedy, files };
}
