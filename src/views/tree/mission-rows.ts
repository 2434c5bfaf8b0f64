import { l10n } from 'vscode';
import type { MissionSummary, Overview } from '../../tower/queries/overview';
import { spendingOf } from '../../tower/queries/spending';
import { actionsFor, buttonsFor } from '../missions/actions';
import {
  groupOf,
  isAtWork,
  isByHand,
  MISSION_GROUPS,
  type MissionGroup,
  needsPullRequest,
  tipsOf,
} from '../missions/groups';
import { STATE_ICONS } from '../missions/pull-requests';
import { amountSpent, whoSpent } from '../missions/spending';
import {
  agentState,
  agentStep,
  headline,
  joined,
  missionDescription,
  missionFigures,
  missionLabel,
  statusName,
} from '../missions/wording';
import { oneLine } from '../ui/plain-text';
import { detailRows } from './detail-rows';
import { ERROR, type Row, stateFirst, WARNING } from './row';

const idsOf = (members: MissionSummary[]): string[] => members.map(({ mission }) => mission.id);

const GROUPS: Record<MissionGroup, (members: MissionSummary[]) => Omit<Row, 'key'>> = {
  'needs-you': () => ({ label: l10n.t('Needs You') }),
  ready: (members) => ({
    label: members.every(needsPullRequest) ? l10n.t('Ready for a Pull Request') : l10n.t('Ready to Merge'),
    buttons: ['landAll'],
    toLand: idsOf(members),
    tips: tipsOf(members),
  }),
  working: () => ({ label: l10n.t('In Progress') }),
  pushed: () => ({ label: l10n.t('Out for Review'), buttons: ['sync'] }),
  waiting: () => ({ label: l10n.t('Waiting') }),
  planned: (members) => ({ label: l10n.t('Planned'), buttons: ['runPlan'], toRun: idsOf(members) }),
  closed: () => ({ label: l10n.t('Closed'), buttons: ['cleanUp'] }),
};

export function missionRows({ base, missions, counts }: Overview, checkout: string): Row[] {
  const groups = missions.map(groupOf);
  return MISSION_GROUPS.flatMap((group) => {
    const members = missions.filter((_, index) => groups[index] === group);
    if (members.length === 0) return [];
    const total = group === 'closed' ? counts.merged + counts.abandoned : members.length;
    return {
      ...GROUPS[group](members),
      key: group,
      checkout,
      description:
        total > members.length ? l10n.t('latest {0} of {1}', members.length, total) : String(total),
      isExpanded: group !== 'closed' || members.length === missions.length,
      children: members.map((summary, index) => {
        const row = missionRow(summary, group, checkout, base);
        // Only the first opens, or their details would push the others out of sight. The editor keeps a known key closed.
        return group === 'needs-you' && index === 0
          ? { ...row, key: `first ${row.key}`, isExpanded: true }
          : row;
      }),
    };
  });
}

function missionRow(
  summary: MissionSummary,
  group: MissionGroup,
  checkout: string,
  base: string | null,
): Row {
  const { mission } = summary;
  const target = { checkout, missionId: mission.id };
  const label = missionLabel(mission);
  const description = missionDescription(summary, base);
  const step = summary.agents.map(agentStep).find(Boolean);
  const spending = spendingOf(summary.agents);
  return {
    ...target,
    tips: tipsOf([summary]),
    scopeRequest: mission.scopeRequest,
    ...iconOf(summary, group),
    ...stateFirst({
      id: mission.id,
      state: headline(summary, agentState),
      title: oneLine(mission.title),
      more: joined(step, missionFigures(summary, base)),
    }),
    key: mission.id,
    tooltip: [
      label,
      description,
      joined(statusName(mission.status), mission.worktree?.branch),
      joined(amountSpent(spending), whoSpent(spending)),
      mission.report ?? mission.context,
    ],
    onClick: { title: label, command: 'tower.openMission', arguments: [target] },
    menu: actionsFor(summary),
    buttons: buttonsFor(summary),
    children: group === 'closed' ? [] : detailRows(summary, target),
  };
}

function iconOf(summary: MissionSummary, group: MissionGroup): Pick<Row, 'icon' | 'color'> {
  const { mission, agents } = summary;
  switch (group) {
    case 'needs-you':
      return mission.status === 'blocked'
        ? { icon: 'error', color: ERROR }
        : { icon: 'warning', color: WARNING };
    case 'ready':
      return { icon: 'pass-filled', color: 'testing.iconPassed' };
    case 'working':
      return {
        icon: isByHand(summary) && !mission.busy && !agents.some(isAtWork) ? 'person' : 'loading~spin',
      };
    case 'pushed':
      return { icon: mission.pullRequest ? STATE_ICONS[mission.pullRequest.state] : 'cloud' };
    case 'waiting':
      return { icon: mission.status === 'paused' ? 'debug-pause' : 'watch' };
    case 'planned':
      return { icon: mission.kind === 'survey' ? 'search' : 'circle-large-outline' };
    case 'closed':
      return mission.status === 'merged'
        ? { icon: 'git-merge', color: 'charts.purple' }
        : { icon: 'circle-slash' };
  }
}
