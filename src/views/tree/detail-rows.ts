import { l10n } from 'vscode';
import { clip } from '../../platform/text';
import { BLOCKERS } from '../../tower/gates/table/index';
import type { MissionSummary } from '../../tower/queries/overview';
import type { BlockerView } from '../../tower/queries/results';
import { APPLIES } from '../missions/actions';
import {
  blockersThatMatter,
  isMissionId,
  isOnItsWay,
  permissionRequestsOf,
  serving,
  tipsOf,
} from '../missions/groups';
import { blockerTitle, commandsForBlocker } from '../missions/remedies';
import { setbackOf } from '../missions/setbacks';
import { fileCount, progress } from '../missions/wording';
import { oneLine } from '../ui/plain-text';
import type { Target } from '../ui/target';
import { commandRows } from './command-rows';
import { changeRows, fileRow, incomingRows } from './file-rows';
import { agentRow } from './record-rows';
import { pushedRows } from './remote-rows';
import { type Row, WARNING } from './row';

/** The diff editor and the mission page have the rest. */
const MOST_BLOCKING_FILES = 8;

/** What lies under an open mission: first whatever is in its way, then its agents, tasks, changes and scope. */
export function detailRows(summary: MissionSummary, target: Target): Row[] {
  return [
    ...requestRows(summary, target),
    ...blockersThatMatter(summary)
      .filter((blocker) => !isOnItsWay(blocker))
      .map((blocker) => blockerRow(blocker, summary, target)),
    ...conflictRows(summary, target),
    ...pushedRows(summary, target),
    ...serving(summary).map((agent) => agentRow(agent, summary, target)),
    ...taskRows(summary, target),
    ...changeRows(summary, target),
    ...incomingRows(summary, target),
    ...scopeRows(summary, target),
  ];
}

const OBSTACLE = { icon: 'circle-slash', color: WARNING, isExpanded: true };

function requestRows(summary: MissionSummary, target: Target): Row[] {
  const { scopeRequest, worktree } = summary.mission;
  const rows = permissionRequestsOf(summary).map(({ id, agent, summary: asked }): Row => ({
    ...OBSTACLE,
    key: `permission ${id}`,
    icon: 'shield',
    label: oneLine(asked),
    tooltip: [l10n.t('{0} waits for permission', agent), asked],
    children: commandRows(['answerRequest'], { ...target, requestId: id }),
  }));
  if (scopeRequest) {
    const globs = scopeRequest.map((glob, index) => ({
      key: String(index),
      label: oneLine(glob),
      icon: 'filter',
    }));
    const children = [...globs, ...commandRows(['grantScope', 'declineScope'], { ...target, scopeRequest })];
    rows.push({
      ...OBSTACLE,
      key: 'request',
      icon: 'question',
      label: l10n.t('Asks for a wider scope'),
      children,
    });
  }
  if (worktree?.setup === 'failed') {
    const commands = commandsForBlocker({ code: 'setup-failed', actions: [] }, summary);
    rows.push({
      ...OBSTACLE,
      key: 'setup',
      label: blockerTitle('setup-failed'),
      children: commandRows(commands, target),
    });
  }
  const setback = setbackOf(summary);
  if (setback) {
    const { key, title, detail, commands } = setback;
    const reason = { key: 'reason', label: oneLine(clip(detail, 200)), tooltip: [detail], icon: 'quote' };
    const children = [...(detail ? [reason] : []), ...commandRows(commands, target)];
    rows.push({ ...OBSTACLE, key, label: title, tooltip: [title, detail], children });
  }
  return rows;
}

function blockerRow(blocker: BlockerView, summary: MissionSummary, target: Target): Row {
  const { code, detail, remedy, files = [] } = blocker;
  const title = blockerTitle(code);
  const commands = commandsForBlocker(blocker, summary);
  const reasons = code === 'blockers-present' ? summary.mission.blockers : [];
  // These files are the user's own, and lie in the checkout.
  const owner = BLOCKERS[code].evidence === 'checkout' ? { checkout: target.checkout } : target;
  const more = BLOCKERS[code].showsDetail ? oneLine(clip(detail, 200)) : undefined;
  return {
    ...OBSTACLE,
    key: code,
    label: title,
    description: files.length > 0 ? fileCount(files.length) : more,
    tooltip: [title, detail, remedy],
    children: [
      ...reasons.map((reason, index) => ({
        key: String(index),
        label: oneLine(clip(reason, 200)),
        tooltip: [reason],
        icon: 'quote',
      })),
      ...files.slice(0, MOST_BLOCKING_FILES).map((path) => fileRow(path, owner)),
      ...commandRows(commands, { ...target, tips: tipsOf([summary]) }),
    ],
  };
}

function conflictRows(summary: MissionSummary, target: Target): Row[] {
  const isOffered = summary.mission.blockers.length === 0 && APPLIES.resolveConflicts(summary);
  return summary.conflicts.map((conflict) => ({
    key: `conflict ${conflict.with}`,
    label: l10n.t('Conflicts with {0}', oneLine(conflict.with)),
    description: fileCount(conflict.files.length),
    icon: 'git-compare',
    color: WARNING,
    isExpanded: true,
    children: [
      ...conflict.files.slice(0, MOST_BLOCKING_FILES).map((path) => fileRow(path, target)),
      ...commandRows(isOffered && !isMissionId(conflict.with) ? ['resolveConflicts'] : [], target),
    ],
  }));
}

function taskRows({ mission }: MissionSummary, target: Target): Row[] {
  const children = mission.tasks.map(({ text, status }, index): Row => {
    const look = {
      open: {
        icon: 'circle-large-outline',
        menu: ['finishTask', 'dropTask'] as const,
        buttons: ['finishTask', 'dropTask'] as const,
      },
      done: { icon: 'pass', color: 'testing.iconPassed' },
      dropped: { icon: 'circle-slash', description: l10n.t('dropped') },
    }[status];
    return {
      ...target,
      ...look,
      key: String(index),
      task: index + 1,
      label: oneLine(clip(text, 200)),
      tooltip: [text],
    };
  });
  const description = progress(mission) || l10n.t('none');
  return [
    {
      ...target,
      key: 'tasks',
      label: l10n.t('Tasks'),
      description,
      icon: 'tasklist',
      buttons: ['addTask'],
      children,
    },
  ];
}

function scopeRows({ mission: { kind, scope } }: MissionSummary, target: Target): Row[] {
  if (kind === 'survey') return [];
  const label = l10n.t('Scope');
  const description = oneLine(clip(scope.join(', '), 200));
  return [
    {
      ...target,
      key: 'scope',
      label,
      description,
      tooltip: [scope.join('\n')],
      icon: 'filter',
      buttons: ['editScope'],
    },
  ];
}
