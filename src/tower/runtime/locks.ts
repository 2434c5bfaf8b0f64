import { join } from 'node:path';
import { FileLock, type HeldLock } from '../../platform/lock';
import { killOrphans } from '../../platform/process-tree';
import { type Context, type Project, waiterOf } from './context';

type Work<T> = (context: Context) => Promise<T>;

/** The lock that every landing holds. Commands that run for no open mission log under this name too. */
export const LANDING = 'landing';

export function gitLock({ repository }: Pick<Project, 'repository'>): FileLock {
  return new FileLock(join(repository.stateDir, 'git.lock'));
}

export function lockFolder({ repository }: Project): string {
  return join(repository.stateDir, 'locks');
}

export function namedLock(project: Project, name: string): FileLock {
  return new FileLock(join(lockFolder(project), `${name}.lock`));
}

/** Guards the base branch and the user's checkout. Take it after the lock of a landing or a mission, never before. */
export function underGitLock<T>(context: Context, work: Work<T>): Promise<T> {
  return hold(context, gitLock(context), context.config['merge.timeoutMs'], work);
}

/** Guards one worktree, by its mission's id, or another named thing such as `landing`. */
export function underLock<T>(context: Context, name: string, work: Work<T>): Promise<T> {
  const patienceMs = Math.max(context.config['merge.timeoutMs'], context.config['checks.timeoutMs']);
  return hold(context, namedLock(context, name), patienceMs, work);
}

/** Does the work only if nobody holds the lock. */
export async function ifFree<T>(context: Context, lock: FileLock, work: Work<T>): Promise<T | undefined> {
  await context.store.assertWritable();
  const held = await lock.acquireIfFree();
  if (!held) return undefined;
  try {
    return await work(sharing(context, held));
  } finally {
    held.release();
  }
}

/** Ends the check or set-up command that a lock's dead holder left running. A git is allowed to finish. */
export async function endOrphanedCommand(lock: FileLock): Promise<void> {
  const status = await lock.status();
  const child = status?.holder?.child;
  // The child that a copied lock names works for the original repository.
  if (!child?.expendable || (status?.state !== 'orphaned' && status?.state !== 'dead')) return;
  await killOrphans(child);
  await lock.removeIfDead();
}

async function hold<T>(context: Context, lock: FileLock, patienceMs: number, work: Work<T>): Promise<T> {
  await context.store.assertWritable();
  return lock.hold((held) => work(sharing(context, held)), { patienceMs, ...waiterOf(context) });
}

/** Names each child process in the lock, so that nobody repairs a crash while git is still at work. */
function sharing(context: Context, held: HeldLock): Context {
  context.assertInPlace();
  context.work.hasBegun = true;
  const outer = context.git.options.onSpawn;
  return {
    ...context,
    git: context.git.with({
      onSpawn: (child) => {
        outer?.(child);
        held.share(child);
      },
    }),
  };
}
