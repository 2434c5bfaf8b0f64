import { join } from 'node:path';
import { entryAt, readTextIfPresent } from '../../platform/files';
import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Blocker } from './blockers';

/** Those of the files that have conflict markers. */
export async function markersIn(folder: string, candidates: readonly string[]): Promise<string[]> {
  const files: string[] = [];
  for (const file of new Set(candidates)) {
    const path = join(folder, file);
    const text = (await entryAt(path))?.isFile() ? await readTextIfPresent(path) : undefined;
    if (text !== undefined && /^(<{7,}|>{7,})( |$)/m.test(text)) files.push(file);
  }
  return files;
}

export async function markersBlocker(
  folder: string,
  candidates: readonly string[],
): Promise<Blocker | undefined> {
  const files = await markersIn(folder, candidates);
  if (files.length === 0) return undefined;
  return {
    code: 'conflict-markers',
    detail: phrase('Conflict markers are left in {0}.', firstFew(files)),
    remedy: [step('Finish the resolution, remove the markers, and commit.')],
    files,
  };
}
