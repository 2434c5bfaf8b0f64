import { readTextIfPresent } from '../../platform/files';
import type { Unworded } from '../../platform/remedy';
import { printable } from '../../platform/text';
import { asBlocker } from '../gates/blockers';
import { FactFinder } from '../gates/facts';
import { judge } from '../gates/judge';
import type { Rename } from '../git/edits';
import type { OpenMerge } from '../git/open-merge';
import { EDITOR } from '../model/callers';
import type { Activity, Finding, Landed, Message, Mission, MissionStatus, Review } from '../model/records';
import { siblingsOf } from '../rules/attempts';
import { isOpen } from '../rules/lifecycle';
import { whyNotUndoable } from '../rules/undoable';
import { type CommandKind, type Context, logFile } from '../runtime/context';
import { isRunning, type Ledger } from '../store/ledger';
import { mailToRead } from '../store/mail';
import { type ChangedFile, changedFiles, renamesAmong } from './changed-files';
import { presentAgent, presentMission } from './presentation';
import { fewAtOnce } from './few-at-once';
import { type Conflict, conflictsAmongOpen } from './radar';
import type { AgentView, BlockerView, MissionView } from './results';
import { type Drift, driftOf } from './upstreams';
import { workRange } from './work-range';

export interface MissionSummary {
  mission: MissionView;
  agents: AgentView[];
  reviews: Review[];
  /** Tower's clean rebases, which carry a review from one commit to the next. */
  rebases: Mission['rebases'];
  /** What stops the merge. Empty for a mission that can merge, and for a closed one. */
  blockers: BlockerView[];
  /** The committed work lies between these two commits. */
  range?: Landed;
  files: ChangedFile[];
  /** During a merge, these leave out what it brings in. */
  uncommitted: readonly string[];
  /** Both paths of each are among the uncommitted ones. */
  uncommittedRenames?: Rename[];
  /** The merge that is being resolved in its worktree. */
  merge?: OpenMerge;
  isUndoable: boolean;
  /** Another attempt at the same work is still being made or reviewed. */
  hasRivalAtWork?: boolean;
  /** The ids of the messages that a person must read before completing it by hand. */
  mailToRead: string[];
  conflicts: Conflict[];
  checks?: { passed: boolean; summary: string };
}

/** A summary before it is worded. Its ids are never phrases. */
export type Found = Unworded<MissionSummary> & Pick<MissionSummary, 'range'> & { mission: { id: string } };

export interface Overview {
  base: string | null;
  /** The bases in use that differ from their upstreams. */
  drift: Drift[];
  counts: Record<MissionStatus, number>;
  /** Every open mission, then the most recently numbered closed ones, which come without files. */
  missions: MissionSummary[];
  findings: Finding[];
  /** The tower's unread messages. Looking at them here does not mark them read. */
  inbox: Message[];
}

export interface MissionDetail extends MissionSummary {
  history: Activity[];
  logs: { setup?: string; checks?: string };
}

/** The part of the overview that git must be asked for. */
export async function missionsAndDrift(
  context: Context,
  ledger: Ledger,
  closedShown: number,
): Promise<Unworded<Pick<Overview, 'drift' | 'missions'>>> {
  const open = ledger.openMissions;
  const finder = open.length > 0 ? new FactFinder(context, ledger, open) : undefined;
  const conflicts = await conflictsAmongOpen(context, ledger, open).catch(
    () => new Map<string, Conflict[]>(),
  );
  const { base } = ledger.state;
  const [summaries, drift] = await Promise.all([
    fewAtOnce(open, (mission) => summarise(context, ledger, mission, conflicts, finder)),
    driftOf(context, base === null ? [] : [base, ...open.map((mission) => ledger.baseOf(mission))]),
  ]);
  return {
    drift,
    missions: [
      ...summaries,
      ...ledger.page(open.length, closedShown).map((mission) => fromRecords(context, ledger, mission)),
    ],
  };
}

/** The closed missions that a teardown has yet to tidy, without their files. */
export async function closedWithWorktrees(context: Context): Promise<Unworded<MissionSummary[]>> {
  const ledger = await context.store.read();
  const due = ledger.state.missions.filter((mission) => !isOpen(mission) && mission.worktree);
  return due.map((mission) => fromRecords(context, ledger, mission));
}

export async function missionDetail(
  context: Context,
  ledger: Ledger,
  id: string,
): Promise<Unworded<MissionDetail>> {
  const mission = ledger.mission(id);
  const readLog = async (kind: CommandKind): Promise<string | undefined> => {
    const text = await readTextIfPresent(logFile(context, id, kind));
    return text && printable(text);
  };
  const [summary, history, setup, checks] = await Promise.all([
    isOpen(mission)
      ? summarise(context, ledger, mission, await conflictsAmongOpen(context, ledger, [mission]))
      : summariseClosed(context, ledger, mission),
    context.store.history(),
    readLog('setup'),
    readLog('checks'),
  ]);
  return {
    ...summary,
    history: history.filter(({ missionId }) => missionId === id),
    logs: { setup, checks },
  };
}

/** These missions, open or closed, with their files. */
export async function summariesOf(
  context: Context,
  ledger: Ledger,
  missions: readonly Mission[],
): Promise<Found[]> {
  const open = missions.filter(isOpen);
  const conflicts = await conflictsAmongOpen(context, ledger, open);
  const finder = new FactFinder(context, ledger, open);
  const summaryOf = (mission: Mission): Promise<Found> =>
    isOpen(mission)
      ? summarise(context, ledger, mission, conflicts, finder)
      : summariseClosed(context, ledger, mission);
  return fewAtOnce(missions, summaryOf);
}

async function summariseClosed(context: Context, ledger: Ledger, mission: Mission): Promise<Found> {
  return withFiles(context, fromRecords(context, ledger, mission), await workRange(context, ledger, mission));
}

function fromRecords({ config }: Context, ledger: Ledger, mission: Mission): Found {
  const { roster, reviews } = ledger.record(mission.id);
  const agents = roster.map(presentAgent);
  return {
    mission: { ...presentMission(mission, ledger), id: mission.id },
    agents,
    reviews,
    rebases: mission.rebases,
    blockers: [],
    range: mission.landed,
    files: [],
    uncommitted: [],
    mailToRead: mailToRead(ledger, mission, EDITOR).map(({ id }) => id),
    isUndoable: !whyNotUndoable(mission, config),
    hasRivalAtWork: siblingsOf(mission).some((id) => ledger.agentsOf(id).some(isRunning)),
    conflicts: [],
  };
}

async function summarise(
  context: Context,
  ledger: Ledger,
  mission: Mission,
  conflicts: ReadonlyMap<string, Conflict[]>,
  finder = new FactFinder(context, ledger, [mission]),
): Promise<Found> {
  const summary = { ...fromRecords(context, ledger, mission), conflicts: conflicts.get(mission.id) ?? [] };
  try {
    const facts = await finder.factsOf(mission.id);
    const { branch, worktree } = facts;
    const checks = facts.checks && { passed: facts.checks.passed, summary: facts.checks.summary };
    const { uncommitted = [], merge } = worktree ?? {};
    const uncommittedRenames = await renamesAmong(context, mission, uncommitted);
    const judged = { ...summary, blockers: judge(facts), uncommitted, uncommittedRenames, merge, checks };
    return await withFiles(context, judged, branch && { before: branch.fork.commit, after: branch.tip });
  } catch (error) {
    // One broken worktree must not empty the tree, nor look ready to merge.
    return { ...summary, blockers: [asBlocker(error)] };
  }
}

async function withFiles({ history }: Context, summary: Found, range?: Landed): Promise<Found> {
  return range ? { ...summary, range, files: await changedFiles(history, range) } : summary;
}
