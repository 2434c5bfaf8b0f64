import { messageOf } from '../../platform/errors';
import { announceWait } from '../../platform/waiting';
import { inDependencyOrder } from '../rules/dependencies';
import { type Context, waiterOf } from '../runtime/context';
import { LANDING, underLock } from '../runtime/locks';
import { waitUntil } from '../runtime/waiting';
import { isRunning } from '../store/ledger';
import type { LandRequest } from './chain';
import { dropLandingWorktree } from './earlier-releases';
import { type Landing, Queue } from './queue';
import { clearDeadLocks, settleInterrupted, waitForOrphanedGit } from './recovery';

/** A worker says its last words after `tower_complete`, which is no reason to set its mission aside. */
const LAST_WORDS_MS = 60_000;

/** Merges these missions into their bases in this clone. It first settles what a crash left. */
export async function landMissions(
  context: Context,
  ids: readonly string[],
  request: LandRequest = {},
): Promise<Landing> {
  const before = await context.store.read();
  const chosen = ids.map((id) => before.mission(id));
  await waitForOrphanedGit(context);
  await clearDeadLocks(context);
  await settleInterrupted(context, (repair) =>
    repair().catch((error: unknown) => context.log(messageOf(error))),
  );

  return underLock(context, LANDING, async (locked) => {
    await dropLandingWorktree(locked);
    const queue = inDependencyOrder(chosen).map(({ id }) => id);
    await waitForLastWords(locked, queue);
    return new Queue(locked, queue, request).run();
  });
}

export async function waitForLastWords(context: Context, ids: readonly string[]): Promise<void> {
  let speakers: string[] = [];
  const end = announceWait(waiterOf(context), () => `Waiting for ${speakers.join(', ')} to end the turn`);
  await waitUntil(context, LAST_WORDS_MS, (ledger) => {
    const completed = ids.filter((id) => ledger.mission(id).status === 'completed');
    speakers = completed.flatMap((id) => ledger.agentsOf(id).filter(isRunning)).map(({ name }) => name);
    return speakers.length === 0;
  }).finally(end);
}
