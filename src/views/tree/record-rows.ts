import { l10n } from 'vscode';
import { clip } from '../../platform/text';
import type { Finding } from '../../tower/model/records';
import type { MissionSummary, Overview } from '../../tower/queries/overview';
import type { AgentView } from '../../tower/queries/results';
import { spendingOf } from '../../tower/queries/spending';
import type { CommandName, RowButtonCommand, RowMenuCommand } from '../contributions/commands';
import { APPLIES } from '../missions/actions';
import { isAtWork, isUnsettled, serving, stoppedWithHost } from '../missions/groups';
import { whyTheHostStopped } from '../missions/setbacks';
import { agentKind, amountSpent, sandboxNote } from '../missions/spending';
import {
  agentState,
  agentStep,
  describeFinding,
  findingStatusName,
  joined,
  missionLabel,
} from '../missions/wording';
import type { OwnCommand } from '../ui/commands';
import { oneLine } from '../ui/plain-text';
import type { Target } from '../ui/target';
import { commandRows } from './command-rows';
import { type Row, stateFirst, WARNING } from './row';

export function agentRow(agent: AgentView, summary: MissionSummary, mission: Target): Row {
  const { name, state, attention, lastWords, requests } = agent;
  const target = { ...mission, agent: name };
  const canResume = APPLIES.resume(summary) && !isAtWork(agent) && state !== 'manual';
  const isLost = stoppedWithHost(summary).includes(agent);
  const asks = (canResume && summary.mission.status === 'active') || attention !== undefined || isLost;
  const actions: (RowMenuCommand & RowButtonCommand)[] = requests
    ? ['answerRequest', 'sendMessage']
    : ['sendMessage'];
  if (isAtWork(agent)) actions.push('interrupt');
  else if (canResume) actions.push('resume');
  // A worker that waits for scope is woken by the answer.
  const commands: CommandName[] = summary.mission.scopeRequest
    ? []
    : canResume
      ? ['resume', 'sendMessage']
      : ['sendMessage'];
  const spent = amountSpent(spendingOf([agent]));
  const words = lastWords
    ? [{ key: 'words', label: oneLine(clip(lastWords, 200)), tooltip: [lastWords], icon: 'quote' }]
    : [];
  return {
    ...target,
    // A new key, because the editor would keep a row closed that had nothing under it before.
    key: `${asks ? 'stopped' : 'agent'} ${name}`,
    ...stateFirst({
      state: agentState(agent),
      title: name,
      more: joined(agentStep(agent), spent, agentKind(agent)),
    }),
    tooltip: [
      joined(name, agentKind(agent), sandboxNote(agent)),
      spent,
      ...(requests ?? []).map((request) => request.summary),
      missionLabel(summary.mission),
      agent.stoppedWithHost && whyTheHostStopped(),
      attention,
      lastWords,
    ],
    icon: iconOf(agent),
    color: asks || requests ? WARNING : undefined,
    onClick: { title: name, command: 'tower.openMission', arguments: [target] },
    menu: actions,
    buttons: actions,
    isExpanded: true,
    // The mission's own row for that stop has Resume.
    children: asks ? [...words, ...commandRows(isLost ? [] : commands, target)] : [],
  };
}

function iconOf(agent: AgentView): string {
  if (agent.requests) return 'shield';
  if (isAtWork(agent)) return 'loading~spin';
  if (agent.state === 'manual') return 'person';
  return agent.role === 'reviewer' ? 'eye' : 'hubot';
}

export function agentRows({ missions }: Overview, checkout: string): Row[] {
  const rows = missions.flatMap((summary) =>
    serving(summary).map((agent) => ({
      ...agentRow(agent, summary, { checkout, missionId: agent.missionId }),
      children: [],
    })),
  );
  return rows.sort((a, b) => Number(b.color === WARNING) - Number(a.color === WARNING));
}

export function inboxRows({ inbox, missions }: Overview, checkout: string): Row[] {
  return inbox.toReversed().map(({ id, from, subject, body, at, missionId }) => {
    const sender = missions.find(({ agents }) => agents.some(({ name }) => name === from));
    const paragraphs = [subject, joined(from, new Date(at).toLocaleString()), body];
    return {
      checkout,
      missionId: missionId ?? sender?.mission.id,
      agent: from,
      key: id,
      label: oneLine(subject),
      description: from,
      tooltip: paragraphs,
      icon: 'mail',
      onClick: {
        title: id,
        command: 'tower.openMessage',
        arguments: [{ checkout, messageId: id }, paragraphs.join('\n\n')],
      },
      menu: ['sendMessage'],
      buttons: ['sendMessage'],
    };
  });
}

const FINDING_ICONS: Record<Finding['type'], string> = {
  bug: 'bug',
  improve: 'tools',
  vuln: 'shield',
  idea: 'lightbulb',
};

export function findingRows({ findings }: Overview, checkout: string): Row[] {
  const sorted = findings.toReversed().sort((a, b) => Number(isUnsettled(b)) - Number(isUnsettled(a)));
  return sorted.map((finding) => {
    const { id, title, type, status, severity, location, plannedAs } = finding;
    const paragraphs = [
      `${id} ${title}`,
      joined(type, severity, finding.author),
      ...describeFinding(finding),
      ...finding.notes,
    ];
    const isGrave = severity === 'high' || severity === 'critical';
    return {
      checkout,
      findingId: id,
      key: id,
      ...stateFirst({
        id,
        state: findingStatusName(status),
        title: oneLine(title),
        more: joined(
          plannedAs && status === 'triaged' && l10n.t('planned as {0}', plannedAs),
          location && oneLine(location),
        ),
      }),
      tooltip: paragraphs,
      icon: FINDING_ICONS[type],
      color: isUnsettled(finding) ? (isGrave ? WARNING : undefined) : 'disabledForeground',
      onClick: showText(id, paragraphs),
      menu: ['planFinding', 'setFindingStatus'],
      buttons: ['planFinding', 'setFindingStatus'],
    };
  });
}

function showText(name: string, paragraphs: string[]): OwnCommand {
  return { title: name, command: 'tower.showText', arguments: [name, paragraphs.join('\n\n')] };
}
