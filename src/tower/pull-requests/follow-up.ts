import { steadyTime } from '../../platform/clock';
import { messageOf } from '../../platform/errors';
import type { Blocker } from '../gates/blockers';
import { FactFinder, type Facts } from '../gates/facts';
import { BLOCKERS, GATES } from '../gates/table/index';
import { upstreamOf } from '../git/upstream';
import type { Trouble } from '../model/pull-request';
import { isFollowed, type WithPullRequest } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import { isRunning, type Ledger } from '../store/ledger';
import { finish } from './finish';
import { noteTrouble, troubleFrom, troubleWith } from './record';
import { submit } from './submit';

/** What stopped a step may have been put right where Tower does not see it: on the remote, or in a file. */
const FIRST_RETRY_MS = 60_000;
const LONGEST_RETRY_MS = 30 * 60_000;

/** Does what a pull request's news calls for: pushes a fix, hands over a conflict, or closes a merged mission. */
export class FollowUp {
  /** By mission: the situation in which it was last tried, and when to try again if that failed. */
  private readonly tried = new Map<string, { situation: string; retryAt: number; delayMs: number }>();

  /** Returns how long there is nothing to do, unless the repository changes. */
  async step(context: Context): Promise<number> {
    const ledger = await context.store.read();
    const missions = await dueMissions(context, ledger);
    for (const id of this.tried.keys()) {
      if (!missions.some((mission) => mission.id === id)) this.tried.delete(id);
    }
    const finder = new FactFinder(context, ledger, missions);
    for (const mission of missions) {
      const facts = await finder.factsOf(mission.id).catch((error: unknown) => context.log(messageOf(error)));
      if (!facts) this.tried.delete(mission.id);
      else if (await this.tryOnce(context, mission, facts)) return 0;
    }
    return Math.min(...[...this.tried.values()].map(({ retryAt }) => retryAt)) - steadyTime(context.clock);
  }

  /** Returns whether it did anything, after which the facts of the others are out of date. */
  private async tryOnce(context: Context, mission: WithPullRequest, facts: Facts): Promise<boolean> {
    const situation = situationOf(mission, facts);
    const last = this.tried.get(mission.id);
    const isSame = last?.situation === situation;
    if (isSame && last.retryAt > steadyTime(context.clock)) return false;

    const mayRetry = await attempt(context, mission);
    const delayMs = isSame ? Math.min(last.delayMs * 2, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
    const retryAt = mayRetry ? steadyTime(context.clock) + delayMs : Infinity;
    this.tried.set(mission.id, { situation, retryAt, delayMs });
    return true;
  }
}

/** It runs at every change of the state, so it asks git little, and the same however many pull requests are open. */
async function dueMissions({ git, history }: Context, ledger: Ledger): Promise<WithPullRequest[]> {
  const resting = ledger.state.missions.filter(isFollowed).filter((mission) => isAtRest(ledger, mission));
  if (resting.length === 0) return [];
  const tips = await history.tips(ledger.branchesOf(resting));
  const remoteTips = new Map<string, string | undefined>();
  for (const base of new Set(resting.map((mission) => ledger.baseOf(mission)))) {
    remoteTips.set(base, (await upstreamOf(git, base))?.tip?.commit);
  }
  const isDue = async (mission: WithPullRequest): Promise<boolean> => {
    const { state, cleared } = mission.pullRequest;
    if (state === 'merged') return true;
    const tip = tips.get(mission.worktree?.branch ?? '')?.commit;
    // A commit that was added after the mission was completed is not pushed unasked.
    if (tip === undefined || tip !== mission.ownTip) return false;
    if (tip !== cleared.tip) return true;
    const baseTip = remoteTips.get(ledger.baseOf(mission)) ?? cleared.fork;
    return baseTip !== cleared.fork && (await history.conflicts(baseTip, tip)).length > 0;
  };
  const answers = await Promise.all(resting.map(isDue));
  return resting.filter((_, index) => answers[index]);
}

function isAtRest(ledger: Ledger, { id, status, intent, pullRequest }: WithPullRequest): boolean {
  const hasNextStep = pullRequest.state === 'merged' || status === 'completed';
  return hasNextStep && !intent && !ledger.agentsOf(id).some(isRunning);
}

/** All that a step depends on. While it stays the same, a step that was refused would be refused again. */
function situationOf({ pullRequest, scope, report, ownTip }: WithPullRequest, facts: Facts): string {
  const { branch, baseTip, reviews, worktree, checkout, openDeps, config } = facts;
  const own = [pullRequest.state, scope, report, ownTip, branch?.tip, worktree, reviews.length, openDeps];
  return JSON.stringify([own, baseTip, config, pullRequest.state === 'merged' && checkout]);
}

/** Returns whether it is worth trying again later. */
async function attempt(context: Context, mission: WithPullRequest): Promise<boolean> {
  let trouble: Trouble | undefined;
  try {
    if (mission.pullRequest.state === 'merged') return (await finish(context, mission.id)).length > 0;
    const result = await submit(context, mission.id, { resolve: true });
    const unseen = result.ok ? [] : result.blockers.filter(isShownNowhereElse);
    trouble = unseen.length > 0 ? troubleWith(unseen) : undefined;
  } catch (error) {
    if (context.signal.aborted) return false;
    trouble = troubleFrom(error);
  }
  await noteTrouble(context, mission, 'trouble', trouble);
  return trouble !== undefined;
}

/** The gates speak for themselves, and so does a mission that went back to its worker. */
function isShownNowhereElse({ code }: Blocker): boolean {
  const { workerIs } = BLOCKERS[code];
  return workerIs === 'spared' || (workerIs === undefined && !GATES.some(([gate]) => gate === code));
}
