import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt } from '../../platform/files';
import { ancestry } from '../rules/scope';
import { type Change, SUBMODULE_MODE } from './changes';

/**
 * The untracked and ignored files in a folder that these changes would overwrite.
 * Git protects the first kind and silently replaces the second, so the disk is asked and not git.
 */
export async function filesInTheWay(folder: string, changes: readonly Change[]): Promise<string[]> {
  const leaving = changes.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const leavingExactly = new Set(leaving);
  const leavingInAnyCase = new Map(leaving.map((path) => [path.toLowerCase(), path]));

  // On a disk that ignores case, `Readme` finds the tracked `README` that the change renames.
  const isLeaving = async (path: string): Promise<boolean> => {
    const twin = leavingInAnyCase.get(path.toLowerCase());
    if (twin === undefined || leavingExactly.has(path)) return twin !== undefined;
    const [found, tracked] = await Promise.all([path, twin].map((name) => entryAt(join(folder, name))));
    return found?.ino === tracked?.ino;
  };

  const obstacles = async ({ path, mode }: Change): Promise<string[]> => {
    for (const part of ancestry(path)) {
      const entry = await entryAt(join(folder, part));
      if (!entry) return [];
      if (!entry.isDirectory()) return (await isLeaving(part)) ? [] : [part];
    }
    if (mode === SUBMODULE_MODE) return [];
    return (await filesUnder(folder, path)).filter((file) => !leavingExactly.has(file));
  };

  const found = await Promise.all(changes.filter(({ status }) => status === 'added').map(obstacles));
  return [...new Set(found.flat())];
}

async function filesUnder(root: string, path: string): Promise<string[]> {
  const entries = await readdir(join(root, path), { withFileTypes: true });
  const nested = await Promise.all(
    entries.map(async (entry) => {
      const child = `${path}/${entry.name}`;
      return entry.isDirectory() ? filesUnder(root, child) : [child];
    }),
  );
  return nested.flat();
}
