import { basename, join } from 'node:path';
import { namesIn } from '../../platform/files';
import { FileLock } from '../../platform/lock';
import { ImportNeeded } from '../model/dsh-tower';
import type { Intent, Mission } from '../model/records';
import { intentName } from '../rules/lifecycle';
import { type Context, update, waiterOf } from '../runtime/context';
import { endOrphanedCommand, gitLock, ifFree, LANDING, lockFolder, namedLock } from '../runtime/locks';
import { settleRemoval } from '../worktrees/settle-removal';
import { settleCreation } from '../worktrees/settle-creation';
import { recordAdvance } from './advance';
import { settleMergeInPlace } from './earlier-releases';
import { settleMove } from './move-base';
import { settleRebase } from './settle-rebase';
import { recordUndo, reopen } from './successor';

export async function allLocks(context: Context): Promise<FileLock[]> {
  const names = await namesIn(lockFolder(context));
  const named = names
    .filter((name) => name.endsWith('.lock'))
    .map((name) => new FileLock(join(lockFolder(context), name)));
  const locks = [context.store.lock, gitLock(context), ...named];
  const isNotOurs = await context.store.read().then(
    () => false,
    (error: unknown) => error instanceof ImportNeeded,
  );
  if (!isNotOurs) return locks;
  // dsh-tower's locks have the same names. One that names no holder of ours may be alive.
  const holders = await Promise.all(locks.map(async (lock) => (await lock.status())?.holder));
  return locks.filter((_, index) => holders[index]);
}

/** The lock that whoever recorded an intent holds until it is settled. */
export function lockBehind(context: Context, id: string, { kind }: Intent): FileLock {
  return kind === 'merge' || kind === 'batch' || kind === 'undo' ? gitLock(context) : namedLock(context, id);
}

/** An undo that stopped between recording the new mission and giving it a worktree. */
export function isHalfReopened({ status, undoes, intent }: Mission): boolean {
  return status === 'planned' && undoes !== undefined && !intent;
}

/** Ends the checks and set-up commands whose Tower process died. A git that it left is allowed to finish. */
export async function endOrphanedCommands(context: Context): Promise<void> {
  for (const lock of await allLocks(context)) await endOrphanedCommand(lock);
}

/** A git that outlives its Tower process keeps that process's locks in use, and nothing can be settled until it ends. */
export async function waitForOrphanedGit(context: Context): Promise<void> {
  await endOrphanedCommands(context);
  for (const lock of [namedLock(context, LANDING), gitLock(context)]) {
    if (!(await lock.hasOrphan())) continue;
    context.progress('Waiting for git to finish what an interrupted operation started');
    await lock.waitForOrphan({ patienceMs: context.config['merge.timeoutMs'], ...waiterOf(context) });
  }
}

export async function clearDeadLocks(context: Context): Promise<string[]> {
  await endOrphanedCommands(context);
  const cleared: string[] = [];
  for (const lock of await allLocks(context)) {
    const wasCopied = (await lock.status())?.state === 'copied';
    const why = wasCopied ? 'which was taken in another folder' : 'whose process is gone';
    if (await lock.removeIfDead()) cleared.push(`Removed ${basename(lock.path)}, ${why}.`);
  }
  return cleared;
}

/** Runs one repair, which says what it did. One that fails must not keep the others from running. */
export type Attempt = (repair: () => Promise<string | undefined>) => Promise<unknown>;

/** Finishes or undoes what dead processes left. Work in progress is left alone. */
export async function settleInterrupted(context: Context, attempt: Attempt): Promise<void> {
  for (const { id, intent } of (await context.store.read()).state.missions) {
    if (!intent) continue;
    await attempt(async () => {
      const kind = await ifFree(context, lockBehind(context, id, intent), (locked) =>
        settle(locked, id, intent),
      );
      return kind && `Settled the interrupted ${kind} of ${id}. What it replaced is under refs/tower/rescue.`;
    });
  }
  for (const { id } of (await context.store.read()).openMissions.filter(isHalfReopened)) {
    await attempt(() => reopen(context, id).then(() => `Gave ${id} its worktree.`));
  }
}

async function settle(context: Context, id: string, seen: Intent): Promise<string | undefined> {
  const ledger = await context.store.read();
  const mission = ledger.mission(id);
  const { intent, worktree } = mission;
  if (intent?.kind !== seen.kind) return undefined;
  const base = ledger.baseOf(mission);
  switch (intent.kind) {
    case 'create':
      await settleCreation(context, id, intent);
      break;
    case 'remove':
      if (worktree) await settleRemoval(context, mission, worktree);
      break;
    case 'rebase':
      if (worktree) await settleRebase(context, id, worktree);
      break;
    case 'merge':
      await settleMergeInPlace(context, id, base, intent);
      break;
    case 'batch': {
      const hasMoved = await settleMove(context, { id, base, ...intent });
      await update(context, (current) => recordAdvance(current, intent.target, hasMoved));
      break;
    }
    case 'undo':
      await recordUndo(context, id, intent, await settleMove(context, { id, base, ...intent }));
  }
  return intentName(intent);
}
