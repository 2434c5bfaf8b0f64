import { randomBytes } from 'node:crypto';
import { rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import type { Log } from '../../platform/events';
import { messageOf } from '../../platform/errors';
import { entryAt, exists, writeAtomic } from '../../platform/files';
import type { Repository } from '../git/repository';
import type { Store } from './store';

// Removing a worktree takes a lock, a rescue ref and a write of the state, and a full disk has room for none of them.
// So Tower keeps a file whose only use is to be deleted then.

interface Owner {
  repository: Repository;
  store: Store;
  log: Log;
}

const LEAST_BYTES = 512 * 1024;

/** Sets the room aside if the disk can spare it. No operation fails for want of it. */
export async function keepReserve({ repository, store, log }: Owner): Promise<void> {
  try {
    if (await exists(fileOf(repository))) return;
    const copied = await Promise.all([store.file, join(repository.commonDir, 'index')].map(entryAt));
    const bytes = copied.reduce((sum, file) => sum + 3 * (file?.size ?? 0), LEAST_BYTES);
    const { bavail, bsize } = await statfs(repository.stateDir);
    // Random bytes take their room on a disk that compresses, too.
    if (bavail * bsize > 2 * bytes) {
      await writeAtomic(fileOf(repository), randomBytes(bytes), { sync: false });
    }
  } catch (error) {
    log(`No room is reserved for a teardown on a full disk: ${messageOf(error)}`);
  }
}

/** For work that frees space or repairs. */
export async function usingReserve<T>(owner: Owner, work: () => Promise<T>): Promise<T> {
  const file = fileOf(owner.repository);
  const wasKept = await exists(file);
  // If this fails, so will the work, and with a more useful error.
  await rm(file, { force: true }).catch(() => undefined);
  try {
    return await work();
  } finally {
    if (wasKept) await keepReserve(owner);
  }
}

function fileOf({ stateDir }: Repository): string {
  return join(stateDir, 'reserve');
}
