import { firstFew, listFirstFew, phrase, type Phrase } from '../../platform/phrase';
import type { Landed, Mission, MissionStatus, Worktree } from '../model/records';
import { isOpen, newMission } from '../rules/lifecycle';
import { translateScope } from './scope';
import type { TheirMission } from './their-format';

/** What the other records and git say about one mission. */
export interface MissionFacts {
  version: number;
  worktree: Worktree | null;
  /** The tip of its branch, if that still exists. */
  tip?: string;
  /** The parents of its `mergedCommit`. */
  mergeParents: readonly string[];
  /** The files of the base, and of its branch while it is open. */
  files: ReadonlySet<string>;
  /** Dependencies of which there is no trace. */
  unknownDeps: readonly string[];
}

export interface ConvertedMission {
  mission: Mission;
  leftBehind: string[];
}

export function convertMission(theirs: TheirMission, facts: MissionFacts): ConvertedMission {
  const { id, title, context = '', mergedCommit = null } = theirs;
  const { worktree, tip, unknownDeps } = facts;
  const { scope, inexact } = translateScope(theirs.scope, facts.files);
  const kind = theirs.kind === 'survey' ? 'survey' : 'build';
  const tasks = theirs.tasks.map(({ text, status }) => ({ text, status }));
  const deps = theirs.deps.filter((dep) => !unknownDeps.includes(dep));
  const mission: Mission = {
    ...newMission(id, { title, kind, scope, tasks, deps, context }, theirs.createdAt),
    status: statusOf(theirs, facts),
    worktree,
    mergedCommit,
    updatedAt: theirs.updatedAt,
    blockers: theirs.blockers.map((text) => ({ setBy: 'person', text })),
    notes: notesOf(theirs, scope),
    report: reportOf(theirs),
  };

  if (!isOpen(mission)) {
    mission.owner = theirs.owner ?? null;
    // Undo needs the change that was merged, or the commits that were given up.
    if (mission.status === 'merged') Object.assign(mission, mergeOf(mergedCommit, facts.mergeParents));
    else if (tip) mission.rescue = { commit: tip };
    return { mission, leftBehind: [] };
  }

  const leftBehind: string[] = [];
  const hold = (text: Phrase): void => {
    mission.blockers.push({ setBy: 'tower', text });
    if (mission.status === 'active' || mission.status === 'completed') mission.status = 'blocked';
  };
  if (mission.status !== theirs.status) {
    const why = mission.status === 'planned' ? 'it has no worktree' : 'its blockers decide';
    leftBehind.push(`its status, ${theirs.status}, since ${why}.`);
  }
  if (inexact.length > 0) {
    leftBehind.push(`the scope ${listFirstFew(inexact)}. The files that match it now stand in for it.`);
  }
  if (unknownDeps.length > 0) {
    hold(phrase('It depended on {0}, of which dsh-tower has no record.', firstFew(unknownDeps)));
    leftBehind.push(
      `its dependency on ${listFirstFew(unknownDeps)}, which has no record. A blocker says so.`,
    );
  }
  if (theirs.kind === 'artifact' && (tip === undefined || theirs.acceptance?.tip !== tip)) {
    hold(phrase('In dsh-tower a person had to accept its deliverables. Look at them before it merges.'));
  }
  return { mission, leftBehind: leftBehind.map((what) => `${id}: ${what}`) };
}

function statusOf(
  { kind, status, blockers }: TheirMission,
  { version, worktree }: MissionFacts,
): MissionStatus {
  if (!isOpen({ status })) return status;
  // A completed survey without a worktree is final there. Here a survey that is over counts as merged.
  if (kind === 'survey' && status === 'completed' && !worktree && (version >= 4 || blockers.length === 0)) {
    return 'merged';
  }
  if (version < 5 && blockers.length > 0) return 'blocked';
  const settled = version < 5 && status === 'blocked' ? 'active' : status;
  // Here all work is done in a worktree, which the next worker brings.
  return !worktree && (settled === 'active' || settled === 'completed') ? 'planned' : settled;
}

function mergeOf(
  commit: string | null,
  [before, ownTip]: readonly string[],
): { landed: Landed; ownTip: string } | undefined {
  return commit && before && ownTip ? { landed: { before, after: commit }, ownTip } : undefined;
}

/** Their notes, then what Tower has no field for. */
function notesOf({ notes, tasks, artifacts, readCommit, scope }: TheirMission, ourScope: string[]): string[] {
  return [
    ...notes,
    ...tasks.flatMap(({ text, note }) => (note ? `On the task "${text}": ${note}` : [])),
    ...(artifacts.length > 0 ? [`Deliverables: ${artifacts.join(', ')}`] : []),
    ...(readCommit ? [`Surveyed at ${readCommit}.`] : []),
    ...(scope.join() === ourScope.join() ? [] : [`Its scope in dsh-tower: ${scope.join(', ')}`]),
  ];
}

/** The worker's report, then a survey's result. */
function reportOf({ completionReport, result }: TheirMission): string | null {
  const describe = (item: unknown): string => (typeof item === 'string' ? item : JSON.stringify(item));
  const sections = Object.entries(result ?? {}).flatMap(([name, value]) => {
    const items = [value ?? []].flat().map(describe).filter(Boolean);
    return items.length > 0 ? [`${name}:`, ...items.map((item) => `- ${item}`)].join('\n') : [];
  });
  return [completionReport?.report, ...sections].filter(Boolean).join('\n\n') || null;
}
