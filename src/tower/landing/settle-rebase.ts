import { join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { entryAt } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { forceSwitchBranch, trySwitchBranch } from '../git/files';
import { missingObjects } from '../git/objects';
import { attachHead, branchRef } from '../git/refs';
import { removeMergeResult } from '../git/restore';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import { tryAbandonRebase } from '../git/switch';
import type { Worktree } from '../model/records';
import { REPAIR } from '../model/steps';
import { type Context, update } from '../runtime/context';
import { clearConflictBlockers } from '../store/transitions';
import { gitDirOf, gitIn, isPresent } from '../worktrees/location';
import { rescue } from '../worktrees/rescue';
import { initSubmodules, keepSubmoduleWork } from '../worktrees/submodules';

const UNDONE = 'saved before an unfinished rebase was undone';

/** Ends whatever a rebase left unfinished. Edits made meanwhile are carried along if they can be, and always rescued. */
async function returnToBranch(context: Context, id: string, worktree: Worktree, tree: string): Promise<void> {
  const git = gitIn(context, worktree);
  const [underWay, status, tip] = await Promise.all([
    operationUnderWay(gitDirOf(context, worktree)),
    readStatus(git, 'tracked'),
    context.history.resolve(branchRef(worktree.branch)),
  ]);
  const isMidway = underWay !== undefined || status.entries.some(({ index }) => index !== '.');
  if (!isMidway && status.head === tip) {
    await removeHalfCheckout(context, id, worktree, tree);
    if (status.branch === undefined) await attachHead(git, worktree.branch);
    return;
  }
  const { holds } = await rescue(context, id, worktree, UNDONE);
  if ((await tryAbandonRebase(git)) && (await trySwitchBranch(git, worktree.branch))) return;
  const { entries } = await readStatus(git);
  const atRisk: string[] = [];
  for (const path of pathsOf(entries)) {
    if (!holds(path) && (await entryAt(join(worktree.path, path)))?.isFile()) atRisk.push(path);
  }
  if (atRisk.length > 0) {
    throw new CodedError('git-failed', `Git could not save ${listFirstFew(atRisk)} in ${worktree.path}.`, {
      steps: [step('Move that out first.'), REPAIR],
    });
  }
  await forceSwitchBranch(git, worktree.branch);
}

/** A git that was killed, or ran out of space, has rewritten some of the files and has not moved HEAD. */
async function removeHalfCheckout(
  context: Context,
  id: string,
  worktree: Worktree,
  tree: string,
): Promise<void> {
  const git = gitIn(context, worktree);
  const { head, entries } = await readStatus(git);
  if (head === undefined || entries.length === 0 || (await missingObjects(git, [tree])).length > 0) return;
  const paths = new Set(pathsOf(await context.history.changes(head, tree)));
  if (!entries.some(({ path }) => paths.has(path))) return;
  await rescue(context, id, worktree, UNDONE);
  await removeMergeResult(git, tree, paths);
}

/** Finishes or undoes the recorded rebase, if one is left, and returns the branch's tip. */
export async function settleRebase(context: Context, id: string, worktree: Worktree): Promise<string> {
  const { intent } = (await context.store.read()).mission(id);
  const isThere = await isPresent(context, worktree);
  if (intent?.kind === 'rebase' && isThere) await returnToBranch(context, id, worktree, intent.tree);
  const tip = (await context.history.tips([worktree.branch])).get(worktree.branch);
  if (intent?.kind !== 'rebase') return tip?.commit ?? '';

  const isRebased =
    tip?.tree === intent.tree &&
    tip.commit !== intent.tip &&
    (await context.history.contains(tip.commit, intent.baseTip));
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    delete mission.intent;
    if (!isRebased || !mission.worktree) return;
    mission.worktree.baseCommit = intent.baseTip;
    mission.rebases.push({ from: intent.tip, to: tip.commit });
    if (mission.ownTip === intent.tip) mission.ownTip = tip.commit;
    clearConflictBlockers(mission);
    ledger.log(mission, `rebased onto ${intent.baseTip.slice(0, 8)}`);
  });
  if (isRebased && isThere) {
    await keepSubmoduleWork(context, worktree, id);
    await initSubmodules(context, worktree.path);
  }
  return tip?.commit ?? intent.tip;
}
