import { FileLock } from './lock';
import type { Waiter } from './waiting';

/**
 * Lets one process at a time read a file and replace it. The replacement must be atomic, so that a holder
 * that died has left nothing to repair, and its lock can simply be removed.
 */
export async function underWriteLock(
  file: string,
  waiter: Waiter | undefined,
  work: () => Promise<void>,
): Promise<void> {
  const lock = new FileLock(`${file}.lock`);
  await lock.removeIfDead();
  await lock.hold(work, waiter);
}
