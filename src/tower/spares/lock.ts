import type { Context } from '../runtime/context';
import { endOrphanedCommand, namedLock, underLock } from '../runtime/locks';

/** Guards one spare. Take it after the lock of its mission, never before. */
export async function underSpareLock<T>(
  context: Context,
  id: string,
  work: (locked: Context) => Promise<T>,
): Promise<T> {
  const name = `spare-${id}`;
  const lock = namedLock(context, name);
  // A spare's record says how far it got, so a dead process's claim on it needs no doctor.
  await endOrphanedCommand(lock);
  await lock.removeIfDead();
  return underLock(context, name, work);
}
