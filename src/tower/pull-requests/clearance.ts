import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { Blame } from '../checks/blame';
import { checkCommit, describePass } from '../checks/check-commit';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { isMetByLanding, judge } from '../gates/judge';
import { scaffoldCommit, treeOf } from '../git/commits';
import { combine } from '../git/fork';
import { type Buildable, isBuildable, judgeChanges } from '../landing/candidate';
import { conflict, tipMoved } from '../landing/failures';
import { refuseUnexpected } from '../landing/merge';
import { fetchUpstream } from '../remote/fetch';
import { type Context, update, withCurrentConfig } from '../runtime/context';
import { readVerdict } from '../store/receipts';
import { gitIn } from '../worktrees/location';

// The gates of a pull request. They judge what the forge would merge: the branch on top of the remote's base.

/** A commit whose checks have passed. */
export interface Cleared {
  ok: true;
  facts: Buildable;
  /** The remote's base with the mission's work in it. */
  tree: string;
}

/** Fetches the base, and returns a context in which the gates judge against it. */
export async function againstRemote(context: Context, base: string): Promise<Context> {
  return judgingAt(context, base, (await fetchUpstream(context, base)).tip.commit);
}

async function judgingAt(context: Context, base: string, remoteTip: string): Promise<Context> {
  const local = await context.history.baseTip(base);
  // The team may have added gates that the base here does not have yet.
  const isRemoteNewer = (await context.history.mergeBase(local.commit, remoteTip)) !== remoteTip;
  // A mission with a base of its own has the settings of the repository's base too.
  const holdsSettings = base === (await context.store.read()).base;
  const current = await withCurrentConfig(context, isRemoteNewer && holdsSettings ? remoteTip : undefined);
  return { ...current, config: { ...current.config, 'merge.via': 'pull-request' } };
}

/** Judges the gates, and runs the checks. It takes no lock of the mission's, since checks may run for long. */
export async function clear(context: Context, id: string, expectedTip?: string): Promise<Cleared | Refusal> {
  const { git, history } = context;
  const facts = await gatherFacts(context, await context.store.read(), id);
  const unexpected = refuseUnexpected(facts, expectedTip);
  if (unexpected) return unexpected;
  const lasting = judge(facts, 'push').filter((blocker) => !isMetByLanding(blocker));
  if (lasting.length > 0 || !isBuildable(facts)) return refuse(...lasting);

  const { mission, base, baseTip, branch } = facts;
  const isUpToDate = branch.fork.commit === baseTip;
  const { tree, clean, conflicts } = isUpToDate
    ? { tree: branch.tree, clean: true, conflicts: [] }
    : await combine(history, baseTip, branch.fork, branch.tip);
  if (!clean) return refuse(conflict(id, base, conflicts));
  const baseTree = await treeOf(git, baseTip);
  if (tree === baseTree) return refuse(alreadyInBase(id, base));
  const strays = await judgeChanges(
    context,
    mission,
    { onto: baseTip, tree },
    await history.changes(baseTip, tree),
  );
  if (strays.length > 0) return refuse(...strays);

  const commit = isUpToDate ? branch.tip : await scaffoldCommit(git, tree, [baseTip, branch.tip]);
  const subject = { id, commit, tree, workedIn: [gitIn(context, mission.worktree)] };
  const outcome = await checkCommit(context, subject);
  if (!outcome.ok) {
    const remoteBase = { name: base, commit: baseTip, tree: baseTree };
    return refuse(...(await new Blame().blockersFor(context, subject, outcome, remoteBase)));
  }
  if (!outcome.cached) {
    await update(context, (ledger) => ledger.log(ledger.mission(id), describePass(outcome)));
  }
  return { ok: true, facts, tree };
}

function alreadyInBase(missionId: string, base: string): Blocker {
  return {
    code: 'nothing-to-merge',
    detail: phrase('On the remote, {0} has all of this work already.', base),
    remedy: [
      step('Bring the base up to date.', 'sync'),
      step('If it was merged by hand, record that.', 'merge', { missionId }),
    ],
  };
}

/** The checks took time, so every gate is judged once more, with the settings as they are now. */
export async function confirm(
  context: Context,
  { facts: before, tree }: Cleared,
): Promise<Refusal | undefined> {
  const { id } = before.mission;
  const current = await judgingAt(context, before.base, before.baseTip);
  const facts = await gatherFacts(current, await current.store.read(), id);
  if (facts.branch && facts.branch.tip !== before.branch.tip) {
    return refuse(tipMoved(id, before.branch.tip, facts.branch.tip));
  }
  const blockers = judge({ ...facts, checks: await readVerdict(current, tree) }, 'push');
  return blockers.length > 0 ? refuse(...blockers) : undefined;
}
