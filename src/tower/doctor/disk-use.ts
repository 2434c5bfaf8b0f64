import { SizeMeter } from '../../platform/disk';
import type { MissionStatus } from '../model/records';
import type { Project } from '../runtime/context';
import { readCheckRecords } from '../store/check-records';
import { readSpares, type Spare } from '../store/spare-records';

interface Sized {
  path: string;
  bytes: number;
}

export interface DiskUse {
  worktrees: (Sized & { missionId: string; status: MissionStatus })[];
  checkWorktrees: Sized[];
  spares: (Sized & { missionId: string; stage: Spare['stage'] })[];
}

/** A file that several worktrees share by hard links counts for the first of them, so the sizes add up. */
export async function diskUse({ repository, store }: Project): Promise<DiskUse> {
  const meter = new SizeMeter();
  const measure = async <T extends { path: string }>(folders: readonly T[]): Promise<(T & Sized)[]> => {
    const sized: (T & Sized)[] = [];
    for (const folder of folders) sized.push({ ...folder, bytes: await meter.sizeOf(folder.path) });
    return sized;
  };
  const ledger = await store.read().catch(() => undefined);
  const ofMissions = (ledger?.state.missions ?? []).flatMap(({ id, status, worktree }) =>
    worktree ? [{ missionId: id, status, path: worktree.path }] : [],
  );
  const ofChecks = (await readCheckRecords(repository)).map(({ path }) => ({ path }));
  const ofSpares = (await readSpares(repository)).map(({ id, stage, path }) => ({
    missionId: id,
    stage,
    path,
  }));
  return {
    worktrees: await measure(ofMissions),
    checkWorktrees: await measure(ofChecks),
    // A spare whose folder someone has deleted is none.
    spares: (await measure(ofSpares)).filter(({ bytes }) => bytes > 0),
  };
}
