import { l10n } from 'vscode';
import { headAndTail, printable } from '../../../platform/text';
import type { Config } from '../../../tower/config/schema';
import { describeReviewComment } from '../../../tower/crew/briefing';
import { BLOCKERS } from '../../../tower/gates/table/index';
import { duration } from '../../../tower/queries/duration';
import type { MissionSummary } from '../../../tower/queries/overview';
import type { MissionView } from '../../../tower/queries/results';
import { covers, isOpen } from '../../../tower/rules/lifecycle';
import type { MissionCommand } from '../../contributions/commands';
import { APPLIES, waysToTheBase } from '../../missions/actions';
import { blockersThatMatter, isMissionId, isOnItsWay, tipsOf } from '../../missions/groups';
import { blockerTitle } from '../../missions/remedies';
import { attemptNote, fileCount, joined, lineCounts } from '../../missions/wording';
import { describeCommand } from '../../ui/commands';
import { translated } from '../../ui/remedies';
import { missionCard } from '../mission-card';
import type { PageAction } from '../wire';
import type { Column, Verdict } from './wire';

const MOST_CHECK_CHARS = 400;

/** One mission in a comparison. */
export function columnOf(summary: MissionSummary, config: Config, checkout: string): Column {
  const { mission, range, files, uncommitted } = summary;
  return {
    ...missionCard(summary),
    target: { checkout, missionId: mission.id, tips: tipsOf([summary]) },
    standing: mission.rivals?.length && isOpen(mission) && !mission.chosen ? '' : attemptNote(mission),
    actions: nextSteps(summary, config).map((name) => actionFor(name, mission)),
    gates: gatesOf(summary),
    checks: checksOf(summary, config),
    review: reviewOf(summary),
    changes: joined(
      range && fileCount(files.length),
      lineCounts(files),
      uncommitted.length > 0 && l10n.t('{0} not committed', fileCount(uncommitted.length)),
    ),
    time: mission.workMs === undefined ? '' : translated(duration(mission.workMs)),
    report: mission.report && printable(mission.report),
    hasWork: range !== undefined,
  };
}

function actionFor(name: MissionCommand, { id, status }: MissionView): PageAction {
  const action = describeCommand(name);
  if (name !== 'undo') return action;
  return { ...action, title: status === 'merged' ? l10n.t('Undo Merge') : l10n.t('Bring {0} Back', id) };
}

function nextSteps(summary: MissionSummary, config: Config): MissionCommand[] {
  const { mission, files, blockers } = summary;
  const isCompleted = mission.status === 'completed';
  const steps: (MissionCommand | false)[] = [
    isCompleted && mission.chosen !== false ? (waysToTheBase(summary).at(-1) ?? false) : 'choose',
    'undo',
    mission.status === 'planned' && 'spawnWorker',
    isCompleted && blockers.some(({ code }) => code === 'checks-missing') && 'runChecks',
    files.length > 0 && 'showChanges',
    isOpen(mission) && config['worktrees.run'] !== '' && 'runMission',
  ];
  return steps.filter((name) => name !== false).filter((name) => APPLIES[name](summary));
}

/** The gates that are not met. The choice is what the page is for, so it is no mark against an attempt. */
function gatesOf(summary: MissionSummary): Verdict[] {
  if (!isOpen(summary.mission)) return [];
  const unmet = blockersThatMatter(summary)
    .filter((blocker) => blocker.code !== 'not-chosen' && !isOnItsWay(blocker))
    .map(({ code }): Verdict => {
      const { landing, severity } = BLOCKERS[code];
      const state = landing === 'fixes' || severity === 'waiting' ? 'waiting' : 'failed';
      return { state, title: blockerTitle(code), details: [] };
    });
  for (const conflict of summary.conflicts.filter((each) => !isMissionId(each.with))) {
    unmet.push({
      state: 'failed',
      title: l10n.t('Conflicts with {0}', printable(conflict.with)),
      details: [],
    });
  }
  if (summary.mission.status !== 'completed') {
    return [...unmet, { state: 'waiting', title: blockerTitle('mission-not-completed'), details: [] }];
  }
  return unmet.length > 0 ? unmet : [{ state: 'passed', title: l10n.t('All pass'), details: [] }];
}

function checksOf({ mission, checks }: MissionSummary, config: Config): Verdict | undefined {
  if (!isOpen(mission) || mission.kind !== 'build' || config['checks.commands'].length === 0) {
    return undefined;
  }
  if (!checks) return { state: 'waiting', title: l10n.t('Checks have not run'), details: [] };
  if (checks.passed) return { state: 'passed', title: l10n.t('Checks pass'), details: [] };
  const details = [printable(headAndTail(checks.summary, MOST_CHECK_CHARS))];
  return { state: 'failed', title: l10n.t('Checks failed'), details };
}

function reviewOf(summary: MissionSummary): Verdict | undefined {
  const { mission, reviews, range } = summary;
  const review = reviews.at(-1);
  if (!review) return undefined;
  const details = review.findings.map((finding) => printable(describeReviewComment(finding)));
  if (isOpen(mission) && range && !covers(summary, review.commit, range.after)) {
    return { state: 'waiting', title: l10n.t('Changed since the review'), details };
  }
  if (review.status !== 'clean') {
    return { state: 'failed', title: l10n.t('The review found problems'), details };
  }
  return review.merge === 'merge'
    ? { state: 'passed', title: l10n.t('Reviewed and clean'), details }
    : { state: 'failed', title: l10n.t('The review does not say merge'), details };
}
