import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { outdatesSetup } from '../checks/setup';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { gatherFacts, recordFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { filesInTheWay } from '../git/collisions';
import { forceSwitchBranch, trySwitchBranch } from '../git/files';
import { type Git, waitingForLocks } from '../git/git';
import { mergeAndCommit, mergeError } from '../git/merge';
import { rebaseDetached, tryAbandonRebase } from '../git/rebase';
import { ANY_VALUE, attachHead, branchRef, moveRef } from '../git/refs';
import { operationUnderWay, readStatus } from '../git/status';
import type { IntentOf, Worktree } from '../model/records';
import { resolveStep } from '../model/steps';
import { assertNoIntent, assertOpen, covers } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { blockOnConflict, clearConflictBlockers } from '../store/transitions';
import { gitDirOf, gitIn, isPresent, withCheckoutHooks } from '../worktrees/location';
import { rescue } from '../worktrees/rescue';
import { initSubmodules, keepSubmoduleWork } from '../worktrees/submodules';
import { reconcile } from './reconcile';
import { handOverConflict } from './resolution';

type RebaseIntent = IntentOf<'rebase'>;

export interface Rebased {
  ok: true;
  oldTip: string;
  newTip: string;
  reviewWaived: boolean;
  /** The base held the work already, so the mission is now merged. */
  reconciled?: true;
  /** The conflicts that were left in the worktree for the worker. */
  resolving?: string[];
}

const MOST_COMMITS_REPLAYED = 100;

export function rebaseMission(context: Context, id: string, resolve = false): Promise<Rebased | Refusal> {
  return underLock(context, id, async (locked) => {
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    assertOpen(mission);
    assertNoIntent(mission);
    const facts = await gatherFacts(locked, ledger, id);
    const { base, baseTip, branch } = facts;
    const { worktree } = mission;
    const blockers = judge(facts, 'rebase');
    if (blockers.length > 0 || !branch || !worktree) return refuse(...blockers);

    const { tip } = branch;
    const unchanged: Rebased = { ok: true, oldTip: tip, newTip: tip, reviewWaived: false };
    if (mission.status === 'completed' && (await reconcile(locked, mission, baseTip, tip))) {
      return { ...unchanged, reconciled: true };
    }
    if (branch.mergeBase === baseTip) return unchanged;

    const trial = await locked.history.trialMerge(tip, baseTip);
    const inTheWay = await filesInTheWay(worktree.path, await locked.history.changes(tip, trial.tree));
    if (inTheWay.length > 0) return refuse(ignoredFilesInTheWay(base, inTheWay));
    if (!trial.clean && !resolve) {
      await update(locked, (current) => blockOnConflict(current, current.mission(id), trial.conflicts));
      return refuse(conflict(id, base, trial.conflicts));
    }

    const intent: RebaseIntent = { kind: 'rebase', baseTip, tip, tree: trial.tree };
    const needsSetup = await outdatesSetup(locked, tip, trial.tree);
    const late = await update(locked, (current) => {
      const records = recordFacts(current, id);
      assertOpen(records.mission);
      assertNoIntent(records.mission);
      const found = judge({ ...facts, ...records }, 'rebase');
      if (found.length > 0) return found;
      records.mission.intent = intent;
      if (needsSetup && records.mission.worktree) records.mission.worktree.setup = 'pending';
      return found;
    });
    if (late.length > 0) return refuse(...late);

    locked.progress(`${id}: rebasing`);
    let newTip: string;
    try {
      await moveRef(locked.git, `refs/tower/before-rebase/${id}/${tip}`, { from: ANY_VALUE, to: tip });
      const git = await withCheckoutHooks(locked, gitIn(locked, worktree));
      if (!trial.clean) {
        await handOverConflict(locked, git, mission, baseTip, trial.conflicts);
        return { ...unchanged, resolving: trial.conflicts };
      }
      if (!(await replay(locked, git, id, worktree, intent))) await mergeBaseIn(git, base, worktree, intent);
    } finally {
      newTip = await settleRebase(locked, id, worktree);
    }
    const review = facts.reviews.at(-1);
    return { ok: true, oldTip: tip, newTip, reviewWaived: !!review && covers(mission, review.commit, tip) };
  });
}

function conflict(id: string, base: string, files: string[]): Blocker {
  const detail = phrase('Conflicts with {0} in {1}.', base, firstFew(files));
  return { code: 'rebase-conflict', detail, remedy: [resolveStep(id)], files };
}

function ignoredFilesInTheWay(base: string, files: string[]): Blocker {
  const detail = phrase('{0} now tracks what is ignored in the worktree: {1}.', base, firstFew(files));
  return { code: 'worktree-dirty', detail, remedy: [step('Move these files out of the worktree.')], files };
}

/** Rebases on a detached HEAD, and moves the branch only to a result with exactly the expected tree. */
async function replay(
  context: Context,
  git: Git,
  id: string,
  worktree: Worktree,
  intent: RebaseIntent,
): Promise<boolean> {
  const { baseTip, tip, tree } = intent;
  if (!(await isSafeToReplay(context, worktree, intent))) return false;
  const isFinished = await rebaseDetached(git, { tip, onto: baseTip });

  const head = await context.history.commitAt(`worktrees/${worktree.gitName}/HEAD`);
  const isRebased = isFinished && head?.tree === tree;
  if (isRebased) {
    await moveRef(git, branchRef(worktree.branch), {
      from: tip,
      to: head.commit,
      reflogMessage: 'tower: rebase',
    });
  }
  await returnToBranch(context, id, worktree);
  return isRebased;
}

/** A rebase drops what merge commits added, and overwrites an ignored file that any step of it tracks. */
async function isSafeToReplay(
  { history }: Context,
  worktree: Worktree,
  { baseTip, tip }: RebaseIntent,
): Promise<boolean> {
  const own = await history.commits({ tip, excluding: baseTip, limit: MOST_COMMITS_REPLAYED + 1 });
  if (own.length > MOST_COMMITS_REPLAYED || own.some(({ parents }) => parents.length > 1)) return false;
  for (const step of [baseTip, ...own.map(({ commit }) => commit)]) {
    if ((await filesInTheWay(worktree.path, await history.changes(tip, step))).length > 0) return false;
  }
  return true;
}

async function mergeBaseIn(
  git: Git,
  base: string,
  { branch }: Worktree,
  { baseTip }: RebaseIntent,
): Promise<void> {
  const message = `Merge ${base} into ${branch}`;
  const outcome = await waitingForLocks(() =>
    mergeAndCommit(git, { into: branch, commit: baseTip }, message),
  );
  if (outcome.exitCode !== 0) throw mergeError(outcome);
}

/** Ends whatever a rebase left unfinished. Edits made meanwhile are carried along if they can be, and always rescued. */
async function returnToBranch(context: Context, id: string, worktree: Worktree): Promise<void> {
  const git = gitIn(context, worktree);
  const [underWay, status, tip] = await Promise.all([
    operationUnderWay(gitDirOf(context, worktree)),
    readStatus(git, 'tracked'),
    context.history.resolve(branchRef(worktree.branch)),
  ]);
  const isMidway = underWay !== undefined || status.entries.some(({ index }) => index !== '.');
  if (!isMidway && status.head === tip) {
    if (status.branch === undefined) await attachHead(git, worktree.branch);
    return;
  }
  await rescue(context, id, worktree, 'saved before an unfinished rebase was undone');
  if ((await tryAbandonRebase(git)) && (await trySwitchBranch(git, worktree.branch))) return;
  await forceSwitchBranch(git, worktree.branch);
}

/** Finishes or undoes the recorded rebase, if one is left, and returns the branch's tip. */
export async function settleRebase(context: Context, id: string, worktree: Worktree): Promise<string> {
  const { intent } = (await context.store.read()).mission(id);
  const isThere = await isPresent(context, worktree);
  if (intent?.kind === 'rebase' && isThere) await returnToBranch(context, id, worktree);
  const tip = (await context.history.tips([worktree.branch])).get(worktree.branch);
  if (intent?.kind !== 'rebase') return tip?.commit ?? '';

  const isRebased = tip?.tree === intent.tree && (await context.history.contains(tip.commit, intent.baseTip));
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
