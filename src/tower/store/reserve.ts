import { randomBytes } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freeBytes } from '../../platform/disk';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { entryAt, exists } from '../../platform/files';
import type { Repository } from '../git/repository';
import type { Store } from './store';

// Removing a worktree takes a lock, a rescue ref and a write of the state, and a full disk has room for none of them.
// So Tower keeps a folder whose only use is to be deleted then.

interface Owner {
  repository: Repository;
  store: Store;
  log: Log;
}

const LEAST_BYTES = 512 * 1024;
/** A disk can run out of inodes too. */
const FILES = 32;
/** On a disk that is nearly full, this much stays free. */
const SPARE_BYTES = 48 * 1024;

/** Sets the room aside, or as much of it as the disk has. No operation fails for want of it. */
export async function keepReserve({ repository, store, log }: Owner): Promise<void> {
  const folder = folderOf(repository);
  try {
    if (await exists(join(folder, String(FILES)))) return;
    const copied = await Promise.all([store.file, join(repository.commonDir, 'index')].map(entryAt));
    const wanted = copied.reduce((sum, file) => sum + 3 * (file?.size ?? 0), LEAST_BYTES);
    const bytes = Math.min(wanted, (await freeBytes(repository.stateDir)) - SPARE_BYTES);
    if (bytes <= 0) return;
    await mkdir(folder, { recursive: true });
    for (let number = 1; number <= FILES; number++) {
      // Random bytes take their room on a disk that compresses, too.
      await writeFile(join(folder, String(number)), number === FILES ? randomBytes(bytes) : '');
    }
  } catch (error) {
    await release(repository);
    log(`No room is reserved for a teardown on a full disk: ${messageOf(error)}`);
  }
}

/** For work that frees space or repairs. */
export async function usingReserve<T>(owner: Owner, work: () => Promise<T>): Promise<T> {
  await release(owner.repository);
  try {
    return await work();
  } finally {
    const ledger = await owner.store.read().catch(() => undefined);
    if (ledger?.state.missions.some(({ worktree }) => worktree)) await keepReserve(owner);
  }
}

/** If this fails, so will the work, and with a more useful error. */
function release(repository: Repository): Promise<void> {
  return rm(folderOf(repository), { recursive: true, force: true }).catch(() => undefined);
}

function folderOf({ stateDir }: Repository): string {
  return join(stateDir, 'reserve');
}
