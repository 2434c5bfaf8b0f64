import type { Blocker, BlockerCode } from '../../tower/model/blockers';
import type { Finding } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import type { AgentView } from '../../tower/queries/presentation';
import { isOpen } from '../../tower/rules/lifecycle';

/** Where a mission stands for the person who supervises it, in the order in which the tree shows them. */
export const MISSION_GROUPS = ['needs-you', 'ready', 'working', 'waiting', 'planned', 'closed'] as const;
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

/** Gates that matter before a mission is completed. The rest only say that it is not finished yet. */
const EARLY: readonly BlockerCode[] = [
  'blockers-present',
  'out-of-scope',
  'read-only-survey',
  'checks-failed',
  'operation-failed',
];
const LOST: readonly BlockerCode[] = ['worktree-missing', 'branch-missing'];
const ROUTINE: readonly BlockerCode[] = ['stale-base', 'checks-missing'];

export function blockersThatMatter({ mission, blockers }: MissionSummary): Blocker[] {
  if (mission.status === 'completed') return blockers.filter(({ code }) => code !== 'worker-busy');
  return blockers.filter(
    ({ code }) =>
      EARLY.includes(code) ||
      (LOST.includes(code) && mission.worktree && !mission.busy) ||
      (code === 'deps-unmerged' && mission.status === 'planned'),
  );
}

/** Those that landing would not see to by itself. */
export function lastingBlockers(summary: MissionSummary): Blocker[] {
  return blockersThatMatter(summary).filter(({ code }) => !ROUTINE.includes(code));
}

export function groupOf(summary: MissionSummary): MissionGroup {
  const { mission, conflicts } = summary;
  if (!isOpen(mission)) return 'closed';
  const agents = serving(summary);
  const codes = blockersThatMatter(summary).map(({ code }) => code);
  const isBroken = codes.some((code) => code === 'operation-failed' || LOST.includes(code));
  const asks = mission.status === 'blocked' || mission.scopeRequest !== undefined;
  if (asks || isBroken || mission.worktree?.setup === 'failed') return 'needs-you';
  if (agents.some(isAtWork)) return 'working';
  if (mission.status === 'planned') return mission.worktree || mission.busy ? 'working' : 'planned';
  if (mission.status === 'paused') return 'waiting';
  if (agents.some(({ attention }) => attention)) return 'needs-you';
  if (mission.status === 'active') return workerOf(summary)?.state === 'manual' ? 'working' : 'needs-you';

  const lasting = lastingBlockers(summary);
  const conflictsWithBase = conflicts.some((conflict) => !isMissionId(conflict.with));
  if (conflictsWithBase || lasting.some(({ code }) => code !== 'deps-unmerged')) return 'needs-you';
  return lasting.length > 0 ? 'waiting' : 'ready';
}

export function isUnsettled({ status }: Finding): boolean {
  return status === 'open' || status === 'triaged';
}
