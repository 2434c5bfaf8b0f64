import { CHECKOUT_GATES } from '../../tower/gates/table/checkout';
import { BLOCKERS } from '../../tower/gates/table/index';
import type { Finding } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import type { AgentView, BlockerView } from '../../tower/queries/results';
import { isOpen } from '../../tower/rules/lifecycle';

/** Where a mission stands for the person who supervises it, in the order in which the tree shows them. */
export const MISSION_GROUPS = [
  'needs-you',
  'ready',
  'working',
  'pushed',
  'waiting',
  'planned',
  'closed',
] as const;
export type MissionGroup = (typeof MISSION_GROUPS)[number];

/** A conflict is with another mission or with the base, and names whichever it is. */
export function isMissionId(name: string): boolean {
  return /^M\d+$/.test(name);
}

export function isAtWork({ state }: AgentView): boolean {
  return state === 'starting' || state === 'running';
}

export function serving({ agents }: MissionSummary): AgentView[] {
  return agents.filter(({ state }) => state !== 'retired');
}

export function workerOf(summary: MissionSummary): AgentView | undefined {
  return serving(summary).find(({ role }) => role === 'worker');
}

/** Whether the worktree is a person's to work in: the work is done by hand, or nobody has it. */
export function hasNoAgent(summary: MissionSummary): boolean {
  return isByHand(summary) || !workerOf(summary);
}

/** Undo has brought an agent's work back, and nobody has started on it yet. */
export function isReopened({ mission }: MissionSummary): boolean {
  return mission.status === 'active' && mission.undoes !== undefined && mission.owner === null;
}

export function isByHand(summary: MissionSummary): boolean {
  return workerOf(summary)?.state === 'manual';
}

/** The agents that a reload, a closed window or a crash has stopped with their job unfinished. */
export function stoppedWithHost(summary: MissionSummary): AgentView[] {
  const { status } = summary.mission;
  const role = status === 'active' ? 'worker' : status === 'completed' ? 'reviewer' : undefined;
  const hasJudged = ({ name, reviewing }: AgentView): boolean =>
    summary.reviews.some(({ reviewer, commit }) => reviewer === name && commit === reviewing);
  return summary.agents.filter((agent) => agent.stoppedWithHost && agent.role === role && !hasJudged(agent));
}

/** Why an active mission is back with its worker, for as long as no commit has answered that. */
export function sentBackFor(summary: MissionSummary): 'conflicts' | 'review' | 'notice' | undefined {
  const { mission, reviews, range, merge } = summary;
  if (mission.status !== 'active' || !range) return undefined;
  if (merge) return 'conflicts';
  const review = reviews.at(-1);
  if (review?.commit === range.after && review.status !== 'clean') return 'review';
  return mission.sentBack?.commit === range.after ? 'notice' : undefined;
}

export function permissionRequestsOf({ agents }: MissionSummary): NonNullable<AgentView['requests']> {
  return agents.flatMap(({ requests = [] }) => requests);
}

export function needsPullRequest({ blockers }: MissionSummary): boolean {
  return blockers.some(({ code }) => code === 'pull-request-required');
}

/** Whether it is for the remote to merge by now: it has a pull request, or was pushed for one made by hand. */
export function isOutForReview(summary: MissionSummary): boolean {
  const { pullRequest, pushed } = summary.mission;
  return pullRequest !== undefined || (pushed !== undefined && !needsPullRequest(summary));
}

/** These keep a mission from a local merge, but say that all goes as it should. */
export function isOnItsWay({ code }: BlockerView): boolean {
  return code === 'pull-request-required' || code === 'pull-request-open';
}

export function hasUnpushedCommits({ mission, range }: MissionSummary): boolean {
  const { pushed } = mission;
  return isOpen(mission) && pushed !== undefined && range !== undefined && range.after !== pushed.commit;
}

/**
 * Before a mission is completed, most gates only say that it is not finished yet.
 * The user's checkout is not in the way of one that the remote merges, and it is no fault of that one's if the base
 * holds its commits before Tower has recorded the merge.
 */
export function blockersThatMatter(summary: MissionSummary): BlockerView[] {
  const { mission, blockers } = summary;
  return causeFirst(blockers).filter(({ code }) => {
    if ((code in CHECKOUT_GATES || code === 'nothing-to-merge') && isOutForReview(summary)) return false;
    const { matters } = BLOCKERS[code];
    if (mission.status === 'completed') return matters !== 'never';
    if (matters === 'once-started') return mission.worktree !== null && !mission.busy;
    return matters === 'always' || (matters === 'while-planned' && mission.status === 'planned');
  });
}

/** The tips of those missions that a click could merge. */
export function tipsOf(summaries: readonly MissionSummary[]): Record<string, string> {
  return Object.fromEntries(
    summaries.flatMap(({ mission: { id, status }, range }) =>
      status === 'completed' && range ? [[id, range.after]] : [],
    ),
  );
}

/** A failing base or a missing program explains the failed checks beside it. What landing fixes comes last. */
export function causeFirst(blockers: readonly BlockerView[]): BlockerView[] {
  const rank = ({ code }: BlockerView): number =>
    BLOCKERS[code].workerIs === 'spared' ? 0 : BLOCKERS[code].landing === 'fixes' ? 2 : 1;
  return blockers.toSorted((a, b) => rank(a) - rank(b));
}

/** Those that landing would not remove by itself. */
export function lastingBlockers(summary: MissionSummary): BlockerView[] {
  return blockersThatMatter(summary).filter(({ code }) => BLOCKERS[code].landing !== 'fixes');
}

export function groupOf(summary: MissionSummary): MissionGroup {
  const { mission, conflicts } = summary;
  if (!isOpen(mission)) return 'closed';
  const agents = serving(summary);
  const isBroken = blockersThatMatter(summary).some(({ code }) => BLOCKERS[code].severity === 'broken');
  if (mission.busy && !isBroken) return 'working';
  const isStranded = blockersThatMatter(summary).some(({ code }) => code === 'deps-abandoned');
  const asks = mission.status === 'blocked' || mission.scopeRequest !== undefined || isStranded;
  if (asks || isBroken || mission.worktree?.setup === 'failed') return 'needs-you';
  if (permissionRequestsOf(summary).length > 0) return 'needs-you';
  if (agents.some(isAtWork)) return 'working';
  if (mission.status === 'planned') return mission.worktree ? 'working' : 'planned';
  if (mission.status === 'paused') return 'waiting';
  if (agents.some(({ attention }) => attention) || stoppedWithHost(summary).length > 0) return 'needs-you';

  const lasting = lastingBlockers(summary);
  if (isReopened(summary) && lasting.length === 0) return 'planned';
  if (mission.status === 'active') {
    return isByHand(summary) && lasting.length === 0 && !sentBackFor(summary) ? 'working' : 'needs-you';
  }
  const conflictsWithBase = conflicts.some((conflict) => !isMissionId(conflict.with));
  const endsByItself = ({ code }: BlockerView): boolean =>
    BLOCKERS[code].severity === 'waiting' || (code === 'not-chosen' && summary.hasRivalAtWork === true);
  if (conflictsWithBase || !lasting.every(endsByItself)) return 'needs-you';
  if (isOutForReview(summary)) return 'pushed';
  return lasting.length > 0 ? 'waiting' : 'ready';
}

export function isUnsettled({ status }: Finding): boolean {
  return status === 'open' || status === 'triaged';
}
