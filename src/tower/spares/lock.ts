import type { Context } from '../runtime/context';
import { endOrphanedCommand, namedLock, underLock } from '../runtime/locks';

/** Guards one spare. Take it after the lock of its mission, never before. */
export async function underSpareLock<T>(
  context: Context,
  id: string,
  work: (locked: Context) => Promise<T>,
): Promise<T> {
  const name = `spare-${id}`;
  await endOrphanedCommand(namedLock(context, name));
  // A spare's record says how far it got, so the locks of a host that died while making it need no doctor.
  for (const each of [name, 'worktrees', 'submodules']) await namedLock(context, each).removeIfDead();
  return underLock(context, name, work);
}
