import { l10n } from 'vscode';
import { clip } from '../../platform/text';
import type { Finding, MissionStatus } from '../../tower/model/records';
import { STATUS_NAMES } from '../../tower/model/status-names';
import type { MissionSummary } from '../../tower/queries/overview';
import { pullRequestInBrief } from '../../tower/queries/pull-request-standing';
import type { AgentView, MissionView } from '../../tower/queries/results';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import {
  groupOf,
  isAtWork,
  lastingBlockers,
  needsPullRequest,
  permissionRequestsOf,
  serving,
  workerOf,
} from './groups';
import { blockerTitle } from './remedies';

export function missionLabel({ id, title }: MissionView): string {
  return `${id} ${oneLine(title)}`;
}

export function subjectOf(message: string): string {
  return oneLine(clip(message.trim(), 80));
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function fileCount(count: number): string {
  return count === 1 ? l10n.t('1 file') : l10n.t('{0} files', count.toLocaleString());
}

export function lineCounts(files: readonly { added: number; removed: number }[]): string {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return files.length > 0 ? `+${sum('added')} −${sum('removed')}` : '';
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

export function agentActivity({ state, step, requests }: AgentView): string {
  if (requests) return l10n.t('Waits for permission');
  if (state === 'running' && step) return oneLine(clip(step, 80));
  return {
    starting: l10n.t('starting'),
    running: l10n.t('thinking'),
    idle: l10n.t('idle'),
    interrupted: l10n.t('interrupted'),
    manual: l10n.t('by hand'),
    retired: l10n.t('retired'),
  }[state];
}

/** The one thing to know about a mission just now. */
export function headline(summary: MissionSummary): string {
  const { mission, blockers, conflicts } = summary;
  const group = groupOf(summary);
  const blocker = lastingBlockers(summary).find(({ code }) => code !== 'pull-request-open');
  const busy = serving(summary).find(isAtWork);
  const worker = workerOf(summary);
  if (mission.undoneBy) return l10n.t('undone by {0}', mission.undoneBy);
  if (group === 'closed' || mission.status === 'paused') return statusName(mission.status);
  if (group === 'pushed') return onTheRemote(mission);
  if (group === 'ready' && needsPullRequest(summary)) return l10n.t('ready for a pull request');
  if (group === 'ready') return blockers.length > 0 ? l10n.t('can land') : l10n.t('can merge');
  if (permissionRequestsOf(summary).length > 0) return l10n.t('Waits for permission');
  if (mission.scopeRequest) return l10n.t('Asks for a wider scope');
  if (mission.worktree?.setup === 'failed') return blockerTitle('setup-failed');
  if (group === 'working') {
    const agent = busy ?? worker;
    return agent ? agentActivity(agent) : l10n.t('setting up');
  }
  if (blocker?.code === 'deps-unmerged' && conflicts.length === 0) {
    return l10n.t('after {0}', mission.deps.join(', '));
  }
  if (blocker && blocker.code !== 'deps-unmerged') return blockerTitle(blocker.code);
  if (mission.status === 'active') {
    return worker ? l10n.t('Stopped before finishing') : l10n.t('Has no worker');
  }
  if (conflicts[0]) return l10n.t('Conflicts with {0}', conflicts[0].with);
  return group === 'planned' ? '' : statusName(mission.status);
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

/** Says where a mission lands, unless that is the repository's base. */
export function ownBase({ base }: MissionView, repositoryBase?: string | null): string | undefined {
  return base === repositoryBase ? undefined : l10n.t('into {0}', oneLine(base));
}

export function missionDescription(summary: MissionSummary, repositoryBase?: string | null): string {
  const { mission, files } = summary;
  return joined(
    headline(summary),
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
