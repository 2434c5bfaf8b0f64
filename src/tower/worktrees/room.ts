import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { freeBytes, sizeOf } from '../../platform/disk';
import { erase } from '../../platform/erase';
import { isWithin } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Worktree } from '../model/records';
import type { Project } from '../runtime/context';
import type { Inventory, Obstacle } from './inventory';

// A rescue that does not fit would use up the last of the disk, and no other worktree could be removed after it.

/** For the trees, the commits, the locks and the state. */
const MARGIN_BYTES = 128 * 1024;

/** The files with their sizes, the largest first. */
async function measure(
  { path: root }: Worktree,
  paths: readonly string[],
): Promise<{ path: string; bytes: number }[]> {
  const sized = await Promise.all(
    paths.map(async (path) => ({ path, bytes: await sizeOf(join(root, path)) })),
  );
  return sized.sort((a, b) => b.bytes - a.bytes);
}

function totalOf(sized: readonly { bytes: number }[]): number {
  return sized.reduce((sum, { bytes }) => sum + bytes, 0);
}

async function shortfall(
  { repository }: Project,
  worktree: Worktree,
  { unsaved, folder }: Inventory,
): Promise<{ missingBytes: number; largest: string[] }> {
  // The files of a submodule are listed beside its folder.
  const files = await measure(
    worktree,
    unsaved.filter((path) => !folder?.layout.submodules.has(path)),
  );
  const needed = files.length > 0 ? totalOf(files) + MARGIN_BYTES : 0;
  return {
    missingBytes: needed - (await freeBytes(repository.commonDir)),
    largest: files.map(({ path }) => path),
  };
}

/**
 * Deletes the largest ignored files ahead of their worktree, if its rescue does not fit without that and does with it.
 * It returns those that it deleted.
 */
export async function makeRoom(
  project: Project,
  worktree: Worktree,
  inventory: Inventory,
): Promise<string[]> {
  let { missingBytes } = await shortfall(project, worktree, inventory);
  if (missingBytes <= 0) return [];
  const [disk, gitDisk] = await Promise.all([stat(worktree.path), stat(project.repository.commonDir)]);
  const holdsNoWork = (path: string): boolean => !inventory.unsaved.some((work) => isWithin(path, work));
  const ignored = await measure(worktree, inventory.ignored.filter(holdsNoWork));
  if (disk.dev !== gitDisk.dev || totalOf(ignored) < missingBytes) return [];

  const deleted: string[] = [];
  for (const { path, bytes } of ignored) {
    if (missingBytes <= 0) break;
    await erase(join(worktree.path, path));
    deleted.push(path);
    missingBytes -= bytes;
  }
  return deleted;
}

export async function lackOfRoom(
  project: Project,
  worktree: Worktree,
  inventory: Inventory,
): Promise<Obstacle | undefined> {
  const { missingBytes, largest } = await shortfall(project, worktree, inventory);
  if (missingBytes <= 0) return undefined;
  return {
    reason: `The disk is ${Math.ceil(missingBytes / 2 ** 20)} MiB short of the room to save ${listFirstFew(largest)}.`,
    remedy: [step('Free some space, or delete the files that you do not need. Then try again.')],
    lacksRoom: true,
  };
}
