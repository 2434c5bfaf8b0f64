import { chmodSync, readdirSync, type Stats } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { exists } from '../../platform/files';
import { entryAtSync, inSlices } from '../../platform/slices';
import { submodulesInIndex, untrackedEntries } from '../git/files';
import type { Git } from '../git/git';
import type { PathTest } from '../rules/scope';
import type { Stamps } from '../store/check-records';

const FOLDER = 'folder';

/** Decides whether a path is stamped, and for a folder whether it is entered. */
type Visitor = (path: string, entry: Stats) => boolean;

/** Stamps these paths and all under them, each folder before its content. Links are not followed. */
export async function stampFiles(root: string, paths: readonly string[], wants?: Visitor): Promise<Stamps> {
  const stamps = new Map<string, string>();
  const queue = [...paths];
  await inSlices(queue, (path) => {
    const file = root + sep + path;
    const entry = entryAtSync(file);
    if (!entry || (wants && !wants(path, entry))) return;
    stamps.set(path, entry.isDirectory() ? FOLDER : `${entry.size} ${entry.mtimeMs} ${entry.mode}`);
    if (entry.isDirectory()) for (const name of readdirSync(file)) queue.push(`${path}/${name}`);
  });
  return stamps;
}

export interface Untracked {
  stamps: Stamps;
  hasCaches: boolean;
}

const OWNER_MAY_ALL = 0o700;

/** Stamps all that a check worktree and its submodules do not track, apart from the caches. */
export async function stampUntracked(git: Git, isCache: PathTest): Promise<Untracked> {
  let hasCaches = false;
  const stamps = await stampFiles(git.folder, await untrackedWithSubmodules(git), (path, entry) => {
    if (isCache(entry.isDirectory() ? `${path}/` : path)) {
      hasCaches = true;
      return false;
    }
    // Go and Bazel leave read-only folders, from which nothing could be deleted.
    if (entry.isDirectory() && (entry.mode & OWNER_MAY_ALL) !== OWNER_MAY_ALL) {
      chmodSync(join(git.folder, path), entry.mode | OWNER_MAY_ALL);
    }
    return true;
  });
  return { stamps, hasCaches };
}

async function untrackedWithSubmodules(git: Git): Promise<string[]> {
  const found = await untrackedEntries(git);
  if (!(await exists(join(git.folder, '.gitmodules')))) return found;
  for (const path of await submodulesInIndex(git)) {
    const folder = join(git.folder, path);
    if (!(await exists(join(folder, '.git')))) continue;
    found.push(...(await untrackedWithSubmodules(git.at(folder))).map((inner) => `${path}/${inner}`));
  }
  return found;
}

/** Whether every file of `earlier` is still as it was. A folder may have become a tracked one since. */
export function isIntact(earlier: Stamps, now: Stamps): boolean {
  return [...earlier].every(([path, stamp]) => stamp === FOLDER || now.get(path) === stamp);
}

/** Removes what `present` has and `kept` lacks. A folder that still holds something stays. */
export async function removeAllBut(root: string, present: Stamps, kept: Stamps): Promise<void> {
  for (const [path, stamp] of [...present].reverse()) {
    if (kept.has(path)) continue;
    const file = join(root, path);
    await (stamp === FOLDER ? rmdir(file).catch(() => undefined) : rm(file, { force: true }));
  }
}
