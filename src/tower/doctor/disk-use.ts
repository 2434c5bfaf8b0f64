import { sizeOf } from '../../platform/disk';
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
