import { CodedError } from '../../platform/errors';
import type { Mission, MissionStatus } from '../model/records';

/** The moves that `tower_mission` may make. Spawning, completing and merging make the rest. */
const MOVES: Record<MissionStatus, readonly MissionStatus[]> = {
  planned: ['abandoned'],
  active: ['blocked', 'paused', 'abandoned'],
  blocked: ['active', 'paused', 'completed', 'abandoned'],
  paused: ['active', 'abandoned'],
  completed: ['active', 'blocked', 'abandoned'],
  merged: [],
  abandoned: [],
};

const OTHER_WAYS: Partial<Record<MissionStatus, string>> = {
  active: 'Start it with tower_spawn.',
  completed: 'Its worker does that with tower_complete.',
  merged: 'Only tower_merge does that.',
};

export function isOpen({ status }: Pick<Mission, 'status'>): boolean {
  return status !== 'merged' && status !== 'abandoned';
}

export function assertOpen(mission: Mission): void {
  if (isOpen(mission)) return;
  throw new CodedError(
    'invalid-transition',
    `${mission.id} is ${mission.status}, which is final. Plan a new mission, or bring its work back with tower_undo.`,
  );
}

export function assertCanMove(mission: Mission, to: MissionStatus): void {
  assertOpen(mission);
  const allowed = MOVES[mission.status];
  if (allowed.includes(to)) return;
  const advice = OTHER_WAYS[to] ?? `It can become ${allowed.join(' or ')}.`;
  throw new CodedError(
    'invalid-transition',
    `${mission.id} cannot go from ${mission.status} to ${to}. ${advice}`,
  );
}

export function assertNoIntent({ id, intent }: Mission): void {
  if (!intent) return;
  throw new CodedError(
    'workspace-busy',
    `A git operation (${intent.kind}) is under way on ${id}. Wait for it, or run \`tower doctor --fix\` if its process died.`,
  );
}

export type MissionDraft = Pick<Mission, 'title' | 'kind' | 'scope' | 'tasks' | 'deps' | 'context'>;

export function newMission(id: string, draft: MissionDraft, at: string): Mission {
  const { title, kind, scope, tasks, deps, context } = draft;
  return {
    ...{ id, title, kind, scope, tasks, deps, orderDeps: [], context },
    ...{ status: 'planned', owner: null, blockers: [], notes: [] },
    ...{ worktree: null, report: null, mergedCommit: null, createdAt: at, updatedAt: at },
    ...{ spent: { rounds: 0, wakes: 0, tokens: 0 }, rebases: [] },
  };
}

export function branchName({ id, title }: Pick<Mission, 'id' | 'title'>): string {
  const slug = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 24)
    .replace(/-$/, '');
  return `tower/${id.toLowerCase()}-${slug || 'mission'}`;
}

/** Whether a review of one commit still stands at the tip: only Tower's clean rebases may lie between. */
export function covers({ rebases }: Pick<Mission, 'rebases'>, reviewed: string, tip: string): boolean {
  const covered = new Set([reviewed]);
  for (const { from, to } of rebases) if (covered.has(from)) covered.add(to);
  return covered.has(tip);
}
