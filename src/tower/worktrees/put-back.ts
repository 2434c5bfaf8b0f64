import { rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, exists } from '../../platform/files';
import { unstageFiles } from '../git/files';
import { NOT_UTF8 } from '../git/git';
import { checkOutMissing, obstacleAt, removeFile } from '../git/restore';
import { pathsOf, type StatusEntry } from '../git/status';
import { listTree } from '../git/trees';
import type { Context } from '../runtime/context';
import { stampOf } from './contents';
import { gitIn } from './location';
import { type Rescuable, rescue } from './rescue';

/**
 * Rescues a worktree, then makes these files what `source` has. One is `kept` as it is if the rescue ref lacks it, if it
 * was written again meanwhile, or if it cannot be deleted. So is a repository, a submodule, and a name that is not UTF-8.
 */
export async function putBack(
  context: Context,
  id: string,
  worktree: Rescuable,
  changes: readonly StatusEntry[],
  why: string,
  source = 'HEAD',
): Promise<{ discarded: string[]; kept: string[] }> {
  const git = gitIn(context, worktree);
  const root = worktree.path;
  const nameable: StatusEntry[] = [];
  for (const change of changes) {
    if (!change.path.includes(NOT_UTF8) || (await exists(join(root, change.path)))) nameable.push(change);
  }
  const paths = pathsOf(nameable.filter(({ submodule }) => !submodule));
  const stamps = await Promise.all(paths.map((path) => stampOf(join(root, path))));
  const { holds } = await rescue(context, id, worktree, why);
  await unstageFiles(git, pathsOf(nameable), source);

  const inSource = new Set(pathsOf(await listTree(git, source)));
  const saved = paths
    .map((path, index) => ({ path, stamp: stamps[index] }))
    .filter(({ path }) => holds(path));
  // New files go first, with the folders that they leave empty. A folder with a tracked file in it must stay.
  for (const isTracked of [false, true]) {
    for (const { path, stamp } of saved.filter((file) => inSource.has(file.path) === isTracked)) {
      if ((await stampOf(join(root, path))) !== stamp) continue;
      await (isTracked ? rm(join(root, path)) : removeFile(root, path)).catch(() => undefined);
    }
  }

  const kept = new Set<string>();
  for (const path of paths) if (await stays(root, path, inSource.has(path)).catch(() => true)) kept.add(path);
  const tracked = paths.filter((path) => inSource.has(path) && !kept.has(path));
  const restored = new Set(await checkOutMissing(git, tracked));
  for (const path of tracked) if (!restored.has(path)) kept.add(path);
  const discarded = new Set(paths.filter((path) => !kept.has(path)));
  return { discarded: [...discarded], kept: pathsOf(changes).filter((path) => !discarded.has(path)) };
}

async function stays(root: string, path: string, isTracked: boolean): Promise<boolean> {
  const isRepository = path.endsWith('/');
  if (isRepository) return true;
  const obstacle = await obstacleAt(root, path);
  if (obstacle !== path) return isTracked && obstacle !== undefined;
  if (!(await entryAt(join(root, path)))?.isDirectory()) return true;
  // An empty folder in a tracked file's place is nobody's work. With anything in it, this fails.
  if (isTracked) await rmdir(join(root, path));
  return false;
}
