import { literal } from '../git/git';
import type { Commit } from '../git/history';
import type { Landed, Mission, Worktree } from '../model/records';
import { assertNoIntent, assertOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { closeAsMerged } from '../store/transitions';

interface FoundInBase extends Landed {
  commit: string;
}

const MOST_COMMITS_SEARCHED = 50;

/** Records a mission as merged if the base already holds all of its work, and returns the commit that does. */
export async function reconcile(
  context: Context,
  mission: Mission,
  baseTip: string,
  tip: string,
): Promise<string | undefined> {
  const found = await findInBase(context, mission, baseTip, tip);
  if (!found) return undefined;
  const { commit, ...landed } = found;
  // A squashed branch is not part of the base, and undo needs it.
  await context.git.run(['update-ref', `refs/tower/landed/${mission.id}`, tip]);
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    assertOpen(current);
    assertNoIntent(current);
    current.ownTip = tip;
    ledger.log(current, 'reconciled: the base already holds its work');
    closeAsMerged(ledger, current, commit, landed);
  });
  return commit;
}

export async function findInBase(
  context: Context,
  mission: Mission,
  baseTip: string,
  tip: string,
): Promise<FoundInBase | undefined> {
  const { worktree } = mission;
  if (mission.kind !== 'build' || !worktree || tip === worktree.baseCommit) return undefined;
  const mergeBase = await context.history.mergeBase(baseTip, tip);
  if (mergeBase === tip) return asAncestor(context, mission, worktree, baseTip, tip);
  return mergeBase === baseTip ? undefined : asCopy(context, mission, mergeBase, baseTip, tip);
}

/** Merged by hand, or fast-forwarded. */
async function asAncestor(
  context: Context,
  mission: Mission,
  worktree: Worktree,
  baseTip: string,
  tip: string,
): Promise<FoundInBase | undefined> {
  // A branch that merely caught up with the base is an ancestor too, with no work of its own.
  if (mission.ownTip !== tip && !(await wasCommittedOn(context, worktree.branch, tip))) return undefined;
  const since = await context.history.commits(['--first-parent', `${tip}..${baseTip}`]);
  const merge = since.findLast(({ parents }) => parents.indexOf(tip) > 0);
  return merge?.parents[0]
    ? { commit: merge.commit, before: merge.parents[0], after: merge.commit }
    : { commit: tip, before: await forkPoint(context, worktree, tip), after: tip };
}

/** Where a fast-forwarded branch left the base. It may have been rebased by hand since Tower last saw it. */
async function forkPoint(context: Context, { baseCommit }: Worktree, tip: string): Promise<string> {
  const { history, store } = context;
  const { base } = await store.read();
  for (const { commit } of await reflogOf(context, base)) {
    const fork = await history.mergeBase(commit, tip);
    if (fork !== tip) return (await history.contains(fork, baseCommit)) ? fork : baseCommit;
  }
  return baseCommit;
}

async function wasCommittedOn(context: Context, branch: string, tip: string): Promise<boolean> {
  const making = /^(commit|cherry-pick|revert|am|rebase.*\(finish\)|merge .*: Merge made)/;
  const log = await reflogOf(context, branch);
  const entry = log.find(({ commit, reason }) => commit === tip && making.test(reason));
  // A rebase of a branch with nothing of its own ends on the commit that it was rebased onto.
  return entry !== undefined && !entry.reason.endsWith(`onto ${tip}`);
}

/** Newest first. */
async function reflogOf({ git }: Context, branch: string): Promise<{ commit: string; reason: string }[]> {
  const format = ['--no-show-signature', '--format=%H %gs', '--max-count=200'];
  const log = await git.run(['log', '--walk-reflogs', ...format, `refs/heads/${branch}`, '--']);
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = '', reason = '']) => ({ commit, reason }));
}

/** Squashed, or rebased elsewhere: merging the branch now would change nothing. */
async function asCopy(
  context: Context,
  mission: Mission,
  mergeBase: string,
  baseTip: string,
  tip: string,
): Promise<FoundInBase | undefined> {
  const { history } = context;
  const [own, theirs] = await Promise.all([
    history.changes(mergeBase, tip),
    history.changes(mergeBase, baseTip),
  ]);
  const changedInBase = new Set(theirs.map(({ path }) => path));
  if (own.length === 0 || !own.every(({ path }) => changedInBase.has(path))) return undefined;

  const holdsIt = async ({ commit, tree }: Commit): Promise<boolean> => {
    const trial = await history.trialMerge(commit, tip);
    return trial.clean && trial.tree === tree;
  };
  const candidates = await history.commits(['--max-count=1', baseTip]);
  // The base may have built on a pull request since, which makes the branch look like a conflict.
  if (mission.pushed?.commit === tip && (await history.conflicts(baseTip, tip)).length > 0) {
    const paths = own.slice(0, 100).map(({ path }) => literal(path));
    const range = ['--first-parent', `--max-count=${MOST_COMMITS_SEARCHED}`, `${mergeBase}..${baseTip}`];
    candidates.push(...(await history.commits(range, paths)));
  }
  for (const candidate of candidates) {
    if (await holdsIt(candidate)) return { commit: candidate.commit, before: mergeBase, after: tip };
  }
  return undefined;
}

/** Closes the pushed missions whose pull requests have reached the base. */
export async function reconcilePushed(context: Context): Promise<void> {
  const ledger = await context.store.read();
  for (const mission of ledger.openMissions) {
    if (!mission.pushed || !mission.worktree || mission.intent) continue;
    const tips = await context.history.tips([ledger.base, mission.worktree.branch]);
    const [base, tip] = [tips.get(ledger.base), tips.get(mission.worktree.branch)];
    if (base && tip) await reconcile(context, mission, base.commit, tip.commit);
  }
}
