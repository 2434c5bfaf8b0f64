import { join } from 'node:path';
import { exists } from '../../platform/files';
import { commitBeingMerged, quitMerge } from '../git/merge';
import { branchRef } from '../git/refs';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import type { IntentOf } from '../model/records';
import { type Context, update } from '../runtime/context';
import { LANDING } from '../runtime/locks';
import { blockOnConflict, closeAsMerged } from '../store/transitions';
import { dropWorktree } from '../worktrees/drop';
import { gitNamesFor } from '../worktrees/links';
import { worktreesFolder } from '../worktrees/location';
import { restoreCheckout } from './checkout';

// Earlier releases merge in the user's checkout, and build a batch in a worktree called `landing`.
// This settles what a crash of theirs leaves.

/** Records the mission as merged if git made the commit. Otherwise it takes the merge out of the checkout. */
export async function settleMergeInPlace(
  context: Context,
  id: string,
  base: string,
  intent: IntentOf<'merge'>,
): Promise<void> {
  const { baseTip, tip, tree } = intent;
  const since = await context.history.commits({
    tip: branchRef(base),
    excluding: baseTip,
    firstParent: true,
  });
  const merge = since.find(
    (commit) => commit.tree === tree && commit.parents.join() === [baseTip, tip].join(),
  );
  const isOpenInGit = (await commitBeingMerged(context.repository.commonDir)) === tip;
  const conflicts = merge ? [] : await takeOut(context, id, intent, isOpenInGit);
  // A git that is stopped in the post-merge hook has made the commit, but still counts the merge as unfinished.
  if (isOpenInGit) await quitMerge(context.git);
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    delete mission.intent;
    if (merge) {
      mission.ownTip = tip;
      closeAsMerged(ledger, mission, merge.commit, { before: baseTip, after: merge.commit });
      return;
    }
    ledger.log(mission, 'the merge did not go through');
    if (conflicts.length > 0) blockOnConflict(ledger, mission, conflicts);
  });
}

/** Returns the files that conflicted. An operation of the user's own is left alone. */
async function takeOut(
  { git, history, repository }: Context,
  id: string,
  { baseTip, tip, tree }: IntentOf<'merge'>,
  isOpenInGit: boolean,
): Promise<string[]> {
  if (!isOpenInGit && (await operationUnderWay(repository.commonDir)) !== undefined) return [];
  const { head, entries } = await readStatus(git, 'tracked');
  const unmerged = pathsOf(entries.filter(({ index }) => index === 'U'));
  const conflicts = isOpenInGit ? unmerged : [];
  const merged = pathsOf(await history.changes(baseTip, tip)).filter((path) => !unmerged.includes(path));
  const result = head === baseTip ? tree : (await history.trialMerge('HEAD', tip)).tree;
  await restoreCheckout(git, id, result, new Set([...merged, ...conflicts]));
  return conflicts;
}

/** The batch's worktree, if anything is left of it on disk or in git. */
export async function findLandingWorktree(context: Context): Promise<string | undefined> {
  const parent = await worktreesFolder(context);
  const path = parent && join(parent, LANDING);
  return path && ((await exists(path)) || (await gitNamesFor(context, path)).length > 0) ? path : undefined;
}

export async function dropLandingWorktree(context: Context): Promise<void> {
  const path = await findLandingWorktree(context);
  if (path !== undefined) await dropWorktree(context, path);
}
