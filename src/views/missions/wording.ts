import { l10n } from 'vscode';
import { clip } from '../../platform/text';
import { BLOCKERS } from '../../tower/gates/table/index';
import type { Finding, MissionStatus } from '../../tower/model/records';
import { STATUS_NAMES } from '../../tower/model/status-names';
import { standingAmongAttempts } from '../../tower/queries/attempt-standing';
import type { MissionSummary } from '../../tower/queries/overview';
import { pullRequestInBrief } from '../../tower/queries/pull-request-standing';
import type { AgentView, MissionView } from '../../tower/queries/results';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import {
  groupOf,
  isAtWork,
  isMissionId,
  isReopened,
  lastingBlockers,
  needsPullRequest,
  permissionRequestsOf,
  serving,
  workerOf,
} from './groups';
import { blockerTitle } from './remedies';
import { setbackOf } from './setbacks';

export function missionLabel({ id, title }: MissionView): string {
  return `${id} ${oneLine(title)}`;
}

export function subjectOf(message: string): string {
  return oneLine(clip(message.trim(), 80));
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function sentences(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join(' ');
}

export function fileCount(count: number): string {
  return count === 1 ? l10n.t('1 file') : l10n.t('{0} files', count.toLocaleString());
}

export function lineCounts(files: readonly { added: number; removed: number }[]): string {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return sum('added') + sum('removed') > 0 ? `+${sum('added')} −${sum('removed')}` : '';
}

export function progress({ tasks }: MissionView): string {
  const counted = tasks.filter(({ status }) => status !== 'dropped');
  return counted.length > 0
    ? `${counted.filter(({ status }) => status === 'done').length}/${counted.length}`
    : '';
}

export function statusName(status: MissionStatus): string {
  return translated(STATUS_NAMES[status]);
}

/** What an agent is doing, in a few words of ours. */
export function agentState({ state, step, requests, stoppedWithHost }: AgentView): string {
  if (requests) return l10n.t('Waits for permission');
  if (stoppedWithHost) return l10n.t('interrupted (reload/exit)');
  return {
    starting: l10n.t('starting'),
    running: step ? l10n.t('at work') : l10n.t('thinking'),
    idle: l10n.t('idle'),
    interrupted: l10n.t('interrupted'),
    manual: l10n.t('by hand'),
    retired: l10n.t('retired'),
  }[state];
}

export function agentStep({ state, step, requests }: AgentView): string | undefined {
  return state === 'running' && step && !requests ? oneLine(clip(step, 80)) : undefined;
}

export function agentActivity(agent: AgentView): string {
  return agentStep(agent) ?? agentState(agent);
}

/** The one thing to know about a mission just now. */
export function headline(summary: MissionSummary, describeAgent = agentActivity): string {
  const { mission, blockers, conflicts } = summary;
  const { awaited = [] } = mission;
  const group = groupOf(summary);
  if (mission.undoneBy) return l10n.t('undone by {0}', mission.undoneBy);
  if (group === 'closed') return statusName(mission.status);
  if (group === 'working') {
    const agent = serving(summary).find(isAtWork) ?? workerOf(summary);
    if (mission.busy === 'merge' || mission.busy === 'batch') return l10n.t('merging');
    if (mission.busy === 'landing') return l10n.t('landing');
    if (mission.busy === 'rebase') return l10n.t('rebasing');
    return agent ? describeAgent(agent) : l10n.t('setting up');
  }
  if (group === 'needs-you') return whyItNeedsYou(summary);
  if (group === 'pushed') return onTheRemote(mission);
  if (group === 'ready' && needsPullRequest(summary)) return l10n.t('ready for a pull request');
  if (group === 'ready') return blockers.length > 0 ? l10n.t('can land') : l10n.t('can merge');
  if (mission.status === 'paused') return statusName(mission.status);
  if (conflicts[0]) return l10n.t('Conflicts with {0}', oneLine(conflicts[0].with));
  const [blocker] = lastingBlockers(summary);
  if (blocker?.code === 'deps-unmerged' && awaited.length > 0) return l10n.t('after {0}', awaited.join(', '));
  if (blocker?.code === 'not-chosen') return l10n.t('waits for the other attempts');
  if (blocker) return blockerTitle(blocker.code);
  return isReopened(summary) ? l10n.t('reopened') : '';
}

function whyItNeedsYou(summary: MissionSummary): string {
  const { mission, conflicts } = summary;
  const blocker = lastingBlockers(summary).find(({ code }) => BLOCKERS[code].severity !== 'waiting');
  const withBase = conflicts.find((conflict) => !isMissionId(conflict.with));
  const conflict = withBase && l10n.t('Conflicts with {0}', oneLine(withBase.with));
  const worker = workerOf(summary);
  if (permissionRequestsOf(summary).length > 0) return l10n.t('Waits for permission');
  if (mission.scopeRequest) return l10n.t('Asks for a wider scope');
  if (mission.worktree?.setup === 'failed') return blockerTitle('setup-failed');
  if (blocker && BLOCKERS[blocker.code].severity === 'broken') return blockerTitle(blocker.code);
  if (mission.limitReached) return l10n.t('Reached a limit');
  if (conflict && mission.blockersSetBy.includes('tower')) return conflict;
  const setback = setbackOf(summary);
  if (setback) return setback.title;
  if (mission.status === 'active' && worker?.stoppedByPerson) return l10n.t('Stopped by you');
  if (serving(summary).some(({ role, attention }) => role === 'reviewer' && attention)) {
    return l10n.t('Its reviewer stopped');
  }
  if (blocker) return blockerTitle(blocker.code);
  if (mission.status === 'active') {
    return worker ? l10n.t('Stopped before finishing') : l10n.t('Has no worker');
  }
  return conflict ?? statusName(mission.status);
}

/** Its pull request in brief, or that it is pushed. Empty where it has not left this clone. */
function onTheRemote({ pullRequest, pushed }: MissionView): string {
  if (pullRequest) return translated(pullRequestInBrief(pullRequest));
  return pushed ? l10n.t('pushed to {0}', oneLine(pushed.remote)) : '';
}

/** What the headline leaves unsaid of that. */
export function remoteAside(summary: MissionSummary): string {
  const { mission } = summary;
  const group = groupOf(summary);
  if (group === 'closed') return mission.pullRequest ? `#${mission.pullRequest.number}` : '';
  return group === 'pushed' ? '' : onTheRemote(mission);
}

/** How an attempt stands among the others. Empty for any other mission. */
export function attemptNote(mission: MissionView): string {
  return translated(standingAmongAttempts(mission) ?? '');
}

/** Says where a mission lands, unless that is the repository's base. */
export function ownBase({ base }: MissionView, repositoryBase?: string | null): string | undefined {
  return base === repositoryBase ? undefined : l10n.t('into {0}', oneLine(base));
}

export function missionDescription(summary: MissionSummary, repositoryBase?: string | null): string {
  return joined(headline(summary), missionFigures(summary, repositoryBase));
}

/** What is worth knowing after the headline. */
export function missionFigures(summary: MissionSummary, repositoryBase?: string | null): string {
  const { mission, files } = summary;
  // Attempts have the same title.
  const crew = mission.siblings && oneLine(mission.model ?? mission.agent ?? '');
  return joined(
    crew,
    attemptNote(mission),
    remoteAside(summary),
    ownBase(mission, repositoryBase),
    progress(mission),
    lineCounts(files),
  );
}

export function findingStatusName(status: Finding['status']): string {
  return {
    open: l10n.t('open'),
    triaged: l10n.t('triaged'),
    fixed: l10n.t('fixed'),
    wontfix: l10n.t("won't fix"),
  }[status];
}

export function describeFinding({ summary, location, details, suggestedFix }: Finding): string[] {
  return [summary, location, details, suggestedFix].flatMap((text) => text ?? []);
}
