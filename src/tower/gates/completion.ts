import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { wasCommittedOn } from '../git/reflog';
import { type Caller, isPerson } from '../model/callers';
import type { Mission } from '../model/records';
import { byWorker } from '../model/steps';
import { assertNoIntent } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { mailToRead, markRead, notifyAgent } from '../store/mail';
import { setStatus } from '../store/transitions';
import type { Blocker } from './blockers';
import { markersBlocker } from './conflict-markers';
import { type Facts, gatherFacts } from './facts';
import { judge } from './judge';

export interface Work {
  facts: Facts;
  markers?: Blocker;
  /** The base holds commits that were made on this branch: someone has merged them by hand. */
  isMergedByHand?: boolean;
}

export async function inspectWork(context: Context, ledger: Ledger, id: string): Promise<Work> {
  const facts = await gatherFacts(context, ledger, id);
  const { worktree, resolving = [] } = facts.mission;
  if (!worktree) return { facts };
  const fork = facts.branch?.fork.commit ?? worktree.baseCommit;
  return {
    facts,
    markers: await markersBlocker(worktree.path, resolving),
    isMergedByHand:
      fork !== worktree.baseCommit && (await wasCommittedOn(context.git, worktree.branch, fork)),
  };
}

export function completionBlockers(ledger: Ledger, mission: Mission, work: Work, caller: Caller): Blocker[] {
  const { facts, markers, isMergedByHand } = work;
  const ownTip = isMergedByHand ? facts.branch?.tip : mission.ownTip;
  const unread = mailToRead(ledger, mission, caller).length;
  const mail: Blocker = {
    code: 'unread-messages',
    detail: phrase('{0} has {1} unread message(s).', mission.owner ?? '', unread),
    remedy: [byWorker(facts.manualWorker, step('Read them, act on them, and complete again.', 'inbox'))],
  };
  return [
    ...judge({ ...facts, mission: { ...mission, ownTip } }, 'completion'),
    ...(markers ? [markers] : []),
    ...(unread > 0 ? [mail] : []),
  ];
}

/** If a reviewer sent the work back, this also hands it the new commit, so that the loop runs by itself. */
export function markCompleted(
  ledger: Ledger,
  mission: Mission,
  { facts, isMergedByHand }: Work,
  caller: Caller,
): void {
  assertNoIntent(mission);
  // Only Tower's notices can be left, and the person has seen those on the mission.
  if (isPerson(caller)) markRead(ledger, ledger.unreadFor(mission.owner ?? ''));
  setStatus(ledger, mission, 'completed');
  delete mission.resolving;
  delete mission.scopeRequest;
  const tip = facts.branch?.tip;
  mission.ownTip = tip;
  const fork = facts.branch?.fork;
  // Its own commits stay its work, should the user take them out of the base again.
  if (mission.worktree && fork?.isInBase && fork.commit !== tip && !isMergedByHand) {
    mission.worktree.baseCommit = fork.commit;
  }
  const reviewer = ledger.agentFor(mission.id, 'reviewer');
  const verdict = ledger.reviewsOf(mission.id).findLast((review) => review.reviewer === reviewer?.name);
  if (!verdict || verdict.status === 'clean') return;
  notifyAgent(ledger, mission, 'reviewer', {
    subject: `${mission.id} is ready for another review`,
    body: `Review commit ${tip ?? ''}, then give your verdict. The worker reports:\n${mission.report ?? ''}`,
    commit: tip,
    wake: 'automatic',
  });
}
