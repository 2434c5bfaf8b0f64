import type { BlockerCode } from '../../tower/model/blockers';
import type { MissionStatus } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import { groupOf, isAtWork, serving, workerOf } from './groups';

type Test = (summary: MissionSummary) => boolean;

const is =
  (...statuses: MissionStatus[]): Test =>
  ({ mission }) =>
    statuses.includes(mission.status);
const fails =
  (...codes: BlockerCode[]): Test =>
  ({ blockers }) =>
    blockers.some(({ code }) => codes.includes(code));
const all =
  (...tests: Test[]): Test =>
  (summary) =>
    tests.every((test) => test(summary));
const not =
  (test: Test): Test =>
  (summary) =>
    !test(summary);

const open: Test = ({ mission }) => isOpen(mission);
const hasWorktree: Test = ({ mission }) => mission.worktree !== null;
const started = all(open, hasWorktree);
const isBuild: Test = ({ mission }) => mission.kind === 'build';
const atWork: Test = ({ agents }) => agents.some(isAtWork);
const hasWorker: Test = (summary) => workerOf(summary) !== undefined;
const byHand: Test = (summary) => workerOf(summary)?.runtime === 'manual';
const hasOpenTask: Test = ({ mission }) => mission.tasks.some(({ status }) => status === 'open');
const setupFailed: Test = ({ mission }) => mission.worktree?.setup === 'failed';
const asksForScope: Test = ({ mission }) => mission.scopeRequest !== undefined;
const hasStopped: Test = (summary) =>
  is('paused', 'blocked')(summary) ||
  all(is('active'), hasWorker, not(byHand), not(atWork))(summary) ||
  serving(summary).some(({ state, role }) => state === 'interrupted' && role === 'reviewer');

/** The missions that each command is for. A row's menu and the palette's list both follow from this. */
export const APPLIES = {
  openMission: () => true,
  showChanges: (summary) => summary.range !== undefined || hasWorktree(summary),
  showChangesSinceReview: all(started, ({ reviews }) => reviews.length > 0),
  approve: is('completed'),
  requestChanges: started,
  openWorktree: hasWorktree,
  openTerminal: started,
  showCheckLog: ({ checks }) => checks !== undefined,
  showSetupLog: hasWorktree,
  spawnWorker: all(open, not(is('completed')), not(hasWorker), not(setupFailed)),
  spawnWorkerWith: open,
  spawnReviewer: all(is('completed'), not(atWork)),
  retrySetup: all(open, setupFailed),
  sendMessage: (summary) => serving(summary).length > 0,
  interrupt: atWork,
  pause: is('active', 'blocked'),
  resume: hasStopped,
  sendBack: all(is('completed'), hasWorker),
  commit: all(started, byHand),
  complete: all(is('active'), (summary) => byHand(summary) || !hasWorker(summary)),
  discard: all(started, ({ uncommitted }) => uncommitted.length > 0),
  addTask: open,
  finishTask: all(open, hasOpenTask),
  dropTask: all(open, hasOpenTask),
  editScope: all(open, isBuild),
  widenScope: fails('out-of-scope'),
  grantScope: all(open, asksForScope),
  declineScope: all(open, asksForScope),
  addNote: open,
  clearBlockers: fails('blockers-present'),
  runChecks: all(started, isBuild),
  rebase: all(started, fails('stale-base')),
  resolveConflicts: all(started, fails('stale-base'), ({ conflicts }) => conflicts.length > 0),
  preflight: started,
  merge: is('completed'),
  land: is('completed'),
  pushBranch: all(is('completed'), isBuild),
  abandon: open,
  undo: all(not(open), ({ mission }) => mission.undoneBy === undefined),
} satisfies Record<string, Test>;

export type MissionCommand = keyof typeof APPLIES;

export function actionsFor(summary: MissionSummary): MissionCommand[] {
  return (Object.keys(APPLIES) as MissionCommand[]).filter((action) => APPLIES[action](summary));
}

/** The row's buttons: at most three, the likeliest next steps. */
export function buttonsFor(summary: MissionSummary): MissionCommand[] {
  const needsLanding = groupOf(summary) === 'ready' && summary.blockers.length > 0;
  const likely: MissionCommand[] = is('completed')(summary)
    ? ['showChanges', 'preflight', needsLanding ? 'land' : 'merge']
    : ['retrySetup', 'grantScope', 'spawnWorker', 'resume', 'commit', 'complete', 'showChanges', 'interrupt'];
  return likely.filter((action) => APPLIES[action](summary)).slice(0, 3);
}
