import { worktreeFacts } from '../gates/facts';
import type { Commit } from '../git/history';
import { recentTips, wasCommittedOn } from '../git/reflog';
import { ANY_VALUE, moveRef } from '../git/refs';
import type { Landed, Mission, Worktree } from '../model/records';
import { assertNoIntent, isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { isRunning, type Ledger } from '../store/ledger';
import { closeAsMerged } from '../store/transitions';
import { forkOf } from '../worktrees/start';

interface FoundInBase extends Landed {
  commit: string;
}

const MOST_COMMITS_SEARCHED = 50;

/** Records a finished mission as merged if the base already holds all of its work, and returns the commit that does. */
export async function reconcile(
  context: Context,
  mission: Mission,
  baseTip: string,
  tip: string,
): Promise<string | undefined> {
  const found = await findInBase(context, mission, baseTip, tip);
  return found && recordAsMerged(context, mission, tip, found);
}

/** Only once the base in this clone holds the commit, since that is where the mission's dependants start. */
export async function recordAsMerged(
  context: Context,
  mission: Mission,
  tip: string,
  { commit, ...landed }: FoundInBase,
): Promise<string | undefined> {
  if (!(await baseHolds(context, mission, commit))) return undefined;
  // After a squash the base does not hold the branch's commits. This ref keeps them for undo.
  await moveRef(context.git, `refs/tower/landed/${mission.id}`, { from: ANY_VALUE, to: tip });
  return update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    if (!isFinished(ledger, current, tip)) return undefined;
    assertNoIntent(current);
    Object.assign(current, { ownTip: tip, reconciled: true });
    ledger.log(current, 'reconciled: the base already holds its work');
    closeAsMerged(ledger, current, commit, landed);
    return commit;
  });
}

export async function baseHolds(
  { history, store }: Context,
  mission: Mission,
  commit: string,
): Promise<boolean> {
  const base = await history.baseTip((await store.read()).baseOf(mission));
  return (await history.mergeBase(base.commit, commit)) === commit;
}

/** Closing a mission retires its agents, and a first commit that was taken over by hand is not the whole job. */
function isFinished(ledger: Ledger, mission: Mission, tip: string): boolean {
  const { id, status, pushed, blockers, report, ownTip } = mission;
  // A completed mission that could not land for a conflict, which the user may well have settled by hand.
  const isOnlyInConflict =
    status === 'blocked' &&
    report !== null &&
    ownTip === tip &&
    blockers.length > 0 &&
    blockers.every(({ endsWithRebase }) => endsWithRebase);
  const isDone = status === 'completed' || pushed !== undefined || isOnlyInConflict;
  return isOpen(mission) && isDone && !ledger.agentsOf(id).some(isRunning);
}

export async function findInBase(
  context: Context,
  mission: Mission,
  baseTip: string,
  tip: string,
): Promise<FoundInBase | undefined> {
  const { worktree } = mission;
  if (mission.kind !== 'build' || !worktree || tip === worktree.baseCommit) return undefined;
  const ledger = await context.store.read();
  if (!isFinished(ledger, mission, tip)) return undefined;
  const fork = await forkOf(context, ledger.baseOf(mission), worktree, { baseTip, tip });
  if (fork.commit === baseTip && fork.commit !== tip) return undefined;
  const found =
    fork.commit === tip && fork.isInBase
      ? await findAsAncestor(context, mission, worktree, baseTip, tip)
      : await findAsCopy(context, mission, fork.commit, baseTip, tip);
  const files = found && (await worktreeFacts(context, mission));
  const isClean =
    !files || (files.uncommitted.length === 0 && !files.underWay && files.branch === worktree.branch);
  return isClean ? found : undefined;
}

/** Merged by hand, or fast-forwarded. */
async function findAsAncestor(
  context: Context,
  mission: Mission,
  worktree: Worktree,
  baseTip: string,
  tip: string,
): Promise<FoundInBase | undefined> {
  // A branch that merely caught up with the base is an ancestor too, with no work of its own.
  if (mission.ownTip !== tip && !(await wasCommittedOn(context.git, worktree.branch, tip))) return undefined;
  const since = await context.history.commits({ tip: baseTip, excluding: tip, firstParent: true });
  const merge = since.findLast(({ parents }) => parents.indexOf(tip) > 0);
  return merge?.parents[0]
    ? { commit: merge.commit, before: merge.parents[0], after: merge.commit }
    : { commit: tip, before: await forkPoint(context, mission, worktree, tip), after: tip };
}

/** Where a fast-forwarded branch left the base. It may have been rebased by hand since Tower last saw it. */
async function forkPoint(
  context: Context,
  mission: Mission,
  { baseCommit }: Worktree,
  tip: string,
): Promise<string> {
  const { git, history, store } = context;
  const base = (await store.read()).baseOf(mission);
  for (const commit of await recentTips(git, base)) {
    const fork = await history.mergeBase(commit, tip);
    if (fork !== tip) return fork && (await history.contains(fork, baseCommit)) ? fork : baseCommit;
  }
  return baseCommit;
}

/** Squashed, or rebased elsewhere: merging the branch now would change nothing. */
async function findAsCopy(
  context: Context,
  mission: Mission,
  fork: string,
  baseTip: string,
  tip: string,
): Promise<FoundInBase | undefined> {
  const { history } = context;
  const [own, theirs] = await Promise.all([history.changes(fork, tip), history.changes(fork, baseTip)]);
  const changedInBase = new Set(theirs.map(({ path }) => path));
  if (own.length === 0 || !own.every(({ path }) => changedInBase.has(path))) return undefined;

  const holdsTheWork = async ({ commit, tree }: Commit): Promise<boolean> => {
    const trial = await history.applyChange(commit, fork, tip);
    return trial.clean && trial.tree === tree;
  };
  const candidates = await history.commits({ tip: baseTip, limit: 1 });
  // The base may have built on a pull request since, which makes the branch look like a conflict.
  if (mission.pushed?.commit === tip && !(await history.applyChange(baseTip, fork, tip)).clean) {
    const paths = own.slice(0, 100).map(({ path }) => path);
    const range = {
      tip: baseTip,
      excluding: fork,
      firstParent: true,
      limit: MOST_COMMITS_SEARCHED,
      paths,
    };
    candidates.push(...(await history.commits(range)));
  }
  for (const candidate of candidates) {
    if (await holdsTheWork(candidate)) return { commit: candidate.commit, before: fork, after: tip };
  }
  return undefined;
}

/** Closes the pushed missions whose pull requests have reached the base. */
export async function reconcilePushed(context: Context): Promise<void> {
  const ledger = await context.store.read();
  // Where the forge has named the commit that merged it, that is better than any that could be found here.
  const missions = ledger.openMissions.filter(
    ({ pushed, intent, pullRequest }) => pushed && !intent && pullRequest?.state !== 'merged',
  );
  if (missions.length === 0) return;
  const tips = await context.history.tips(ledger.branchesOf(missions));
  for (const mission of missions) {
    const [base, tip] = [tips.get(ledger.baseOf(mission)), tips.get(mission.worktree?.branch ?? '')];
    if (base && tip) await reconcile(context, mission, base.commit, tip.commit);
  }
}
