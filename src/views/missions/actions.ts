import type { MissionSummary } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import type { MissionCommand, RowButtonCommand } from '../contributions/commands';
import type { MissionFacts } from '../contributions/contribution';
import { MISSION_COMMANDS } from '../contributions/mission-commands';
import {
  groupOf,
  hasUnpushedCommits,
  isAtWork,
  isByHand,
  isOutForReview,
  needsPullRequest,
  serving,
  stoppedWithHost,
  workerOf,
} from './groups';

const NAMES = Object.keys(MISSION_COMMANDS) as MissionCommand[];

function factsOf(summary: MissionSummary): MissionFacts {
  const { mission, blockers, agents } = summary;
  const worker = workerOf(summary);
  return {
    ...summary,
    is: (...statuses) => statuses.includes(mission.status),
    fails: (code) => blockers.some((blocker) => blocker.code === code),
    isOpen: isOpen(mission),
    hasWorktree: mission.worktree !== null,
    isStarted: isOpen(mission) && mission.worktree !== null,
    isBuild: mission.kind === 'build',
    hasOpenTask: mission.tasks.some(({ status }) => status === 'open'),
    hasSetupFailed: mission.worktree?.setup === 'failed',
    serving: serving(summary),
    worker,
    goesByPullRequest: mission.pullRequest !== undefined || needsPullRequest(summary),
    isByHand: isByHand(summary),
    isAtWork: agents.some(isAtWork),
  };
}

/** For each command, whether it applies to a mission. The table of commands holds the conditions. */
export const APPLIES = Object.fromEntries(
  NAMES.map((name) => [name, (summary: MissionSummary) => MISSION_COMMANDS[name].applies(factsOf(summary))]),
) as Record<MissionCommand, (summary: MissionSummary) => boolean>;

/** The commands that apply to a mission just now, in the order of its menu. */
export function actionsFor(summary: MissionSummary): MissionCommand[] {
  const facts = factsOf(summary);
  return NAMES.filter((name) => MISSION_COMMANDS[name].applies(facts));
}

/** The buttons that take a completed mission further, the last of them furthest. */
export function waysToTheBase(summary: MissionSummary): (MissionCommand & RowButtonCommand)[] {
  if (summary.mission.chosen === false) return ['compare', 'choose'];
  const isBehind = hasUnpushedCommits(summary);
  if (summary.mission.pullRequest) {
    return ['openPullRequest', isBehind ? 'updatePullRequest' : 'mergePullRequest'];
  }
  if (isOutForReview(summary)) return [isBehind ? 'pushBranch' : 'createPullRequest'];
  if (needsPullRequest(summary)) return ['createPullRequest'];
  return ['preflight', groupOf(summary) === 'ready' && summary.blockers.length > 0 ? 'land' : 'merge'];
}

/** The row's buttons: at most three, the likeliest next steps. */
export function buttonsFor(summary: MissionSummary): RowButtonCommand[] {
  if (summary.mission.busy) return APPLIES.showChanges(summary) ? ['showChanges'] : [];
  if (stoppedWithHost(summary).length > 0) return ['resume', 'showChanges'];
  const likely: (MissionCommand & RowButtonCommand)[] =
    summary.mission.status === 'completed'
      ? ['showChanges', ...waysToTheBase(summary)]
      : [
          'retrySetup',
          'grantScope',
          'spawnWorker',
          'resume',
          'commit',
          'complete',
          'showChanges',
          'interrupt',
        ];
  return likely.filter((name) => APPLIES[name](summary)).slice(0, 3);
}
