import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from '../git/repository';
import type { MissionStatus } from '../model/records';
import { readCheckRecords } from '../store/check-records';
import type { Ledger } from '../store/ledger';

export interface DiskUse {
  missionId: string;
  status: MissionStatus;
  path: string;
  bytes: number;
}

export async function diskUse({ state }: Ledger): Promise<DiskUse[]> {
  const uses: DiskUse[] = [];
  for (const { id, status, worktree } of state.missions) {
    if (worktree) {
      uses.push({ missionId: id, status, path: worktree.path, bytes: await sizeOf(worktree.path) });
    }
  }
  return uses;
}

export async function checkDiskUse(repository: Repository): Promise<Pick<DiskUse, 'path' | 'bytes'>[]> {
  const records = await readCheckRecords(repository);
  return Promise.all(records.map(async ({ path }) => ({ path, bytes: await sizeOf(path) })));
}

/** Links are not followed. What vanishes or cannot be read counts as nothing. */
async function sizeOf(folder: string): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const files = entries.filter((entry) => !entry.isDirectory());
  const sizes = await Promise.all(
    files.map(({ name }) =>
      lstat(join(folder, name)).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  let bytes = sizes.reduce((sum, size) => sum + size, 0);
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    bytes += await sizeOf(join(folder, name));
  }
  return bytes;
}
