import { CodedError } from '../../platform/errors';
import { phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import type { Intent, Mission, MissionStatus } from '../model/records';
import { spawnStep } from '../model/steps';
import { fillTemplate } from '../model/templates';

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

/** For the statuses that another operation gives. */
function otherWayTo(status: MissionStatus, missionId: string): Step | undefined {
  if (status === 'active') return spawnStep(missionId);
  if (status === 'completed') return step('Its worker completes it, with a report.');
  return status === 'merged' ? step('Once it is completed, merge it.', 'merge', { missionId }) : undefined;
}

export function isOpen({ status }: Pick<Mission, 'status'>): boolean {
  return status !== 'merged' && status !== 'abandoned';
}

/** Whether it has yet to get a worker. Undo makes a mission active, but starts no agent. */
export function isUnstarted({
  status,
  undoes,
  owner,
}: Pick<Mission, 'status' | 'undoes' | 'owner'>): boolean {
  return status === 'planned' || (status === 'active' && undoes !== undefined && owner === null);
}

/** Whether the forge merges the mission, and not Tower in this clone. */
export function goesByPullRequest(
  { kind, pullRequest }: { kind: Mission['kind']; pullRequest?: object },
  config: { 'merge.via': string },
): boolean {
  return kind === 'build' && (pullRequest !== undefined || config['merge.via'] === 'pull-request');
}

export function assertOpen(mission: Mission): void {
  if (isOpen(mission)) return;
  throw new CodedError('invalid-transition', `${mission.id} is ${mission.status}, which is final.`, {
    steps: [nextToStart(mission)],
  });
}

/** How work on a mission begins. Undoing a merged one would change the base, so that is never the advice. */
export function nextToStart({ id, status }: Pick<Mission, 'id' | 'status'>): Step {
  if (status === 'merged') return step('Plan a new mission for further work.');
  if (status === 'abandoned') {
    return step('Plan a new mission, or bring its work back.', 'undo', { missionId: id });
  }
  return spawnStep(id);
}

export function assertCanMove(mission: Mission, to: MissionStatus): void {
  assertOpen(mission);
  const allowed = MOVES[mission.status];
  if (allowed.includes(to)) return;
  const next =
    otherWayTo(to, mission.id) ?? step(phrase('It can become one of these: {0}.', allowed.join(', ')));
  throw new CodedError('invalid-transition', `${mission.id} cannot go from ${mission.status} to ${to}.`, {
    steps: [next],
  });
}

/** What people are told an intent is. A batch of one mission is a plain merge. */
export function intentName(intent: Intent): string {
  const isAlone =
    intent.kind === 'batch' && intent.landed.before === intent.baseTip && intent.commit === intent.target;
  return isAlone ? 'merge' : intent.kind;
}

export function assertNoIntent({ id, intent }: Mission): void {
  if (!intent) return;
  throw new CodedError('workspace-busy', `A git operation (${intentName(intent)}) is under way on ${id}.`, {
    steps: [
      step('Wait for it.'),
      step('If its process died, have Tower repair it.', 'doctor', { fix: true }),
    ],
  });
}

/** The fields in which a mission says who works on it, and who reviews it. */
export const CREW_FIELDS = ['agent', 'model', 'reviewerAgent', 'reviewerModel'] as const;

export type MissionDraft = Pick<
  Mission,
  'title' | 'kind' | 'scope' | 'tasks' | 'deps' | 'context' | 'base' | 'origin' | (typeof CREW_FIELDS)[number]
>;

export function newMission(id: string, draft: MissionDraft, at: string): Mission {
  const { title, kind, scope, tasks, deps, context, base, origin } = draft;
  return {
    ...{
      id,
      title,
      kind,
      scope,
      tasks,
      deps,
      orderDeps: [],
      context,
      ...(base && { base }),
      ...(origin && { origin }),
      ...Object.fromEntries(CREW_FIELDS.flatMap((field) => (draft[field] ? [[field, draft[field]]] : []))),
    },
    ...{ status: 'planned', owner: null, blockers: [], notes: [] },
    ...{ worktree: null, report: null, mergedCommit: null, createdAt: at, updatedAt: at },
    ...{ spent: { rounds: 0, wakes: 0, tokens: 0 }, rebases: [] },
  };
}

export function branchName({ id, title }: Pick<Mission, 'id' | 'title'>, template: string): string {
  const slug = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 24)
    .replace(/-$/, '');
  return fillTemplate(template, { id: id.toLowerCase(), slug: slug || 'mission' });
}

/** Whether a review of one commit still stands at the tip: only Tower's clean rebases may lie between. */
export function covers({ rebases }: Pick<Mission, 'rebases'>, reviewed: string, tip: string): boolean {
  const covered = new Set([reviewed]);
  for (const { from, to } of rebases) if (covered.has(from)) covered.add(to);
  return covered.has(tip);
}

/** The name of whoever works in a mission's worktree. It need not be on the roster, as after an undo. */
export function workerNameOf({ id, owner }: Pick<Mission, 'id' | 'owner'>): string {
  return owner ?? `worker-${id.toLowerCase()}`;
}
