import { checkMission } from '../checks/checks';
import type { Blocker } from '../gates/blockers';
import { rebaseMission } from '../landing/rebase';
import { returnToWorker } from '../landing/set-aside';
import type { Context } from '../runtime/context';

/** Checks an attempt that waits to be chosen, and returns what stops it. As in a landing, a failure goes back to its worker. */
export async function checkAttempt(context: Context, id: string): Promise<Blocker[]> {
  const checked = await checkMission(context, id);
  if (checked.ok || context.signal.aborted) return [];
  const { blockers } = checked;
  if (blockers.some(({ code }) => code === 'checks-failed')) {
    // The base may have repaired the fault since. The run checks the new commit when it sees it.
    const rebased = await rebaseMission(context, id, true);
    if (rebased.ok && (rebased.resolving !== undefined || rebased.newTip !== rebased.oldTip)) return [];
  }
  return returnToWorker(context, id, blockers, 'did not pass its checks');
}
