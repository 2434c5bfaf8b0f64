import * as vscode from 'vscode';
import type { MissionGroup } from '../missions/groups';

const { l10n } = vscode;

export type Tally = (group: MissionGroup) => number;

/** The counts in words, for a tooltip or a screen reader. */
export function describeTally(tally: Tally): string {
  return [
    tally('needs-you') && l10n.t('Needs you: {0}', tally('needs-you')),
    tally('ready') && l10n.t('Ready to merge: {0}', tally('ready')),
    tally('working') && l10n.t('In progress: {0}', tally('working')),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function createStatusItem(): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem('tower.status', vscode.StatusBarAlignment.Left);
  item.name = 'Tower';
  item.command = 'tower.missions.focus';
  return item;
}

/** The item stays out of sight while no mission is under way. */
export function drawStatus(item: vscode.StatusBarItem, tally: Tally): void {
  const icons = [
    ['needs-you', 'warning'],
    ['ready', 'pass'],
    ['working', 'pulse'],
  ] as const;
  const counts = icons.flatMap(([group, icon]) => (tally(group) > 0 ? `$(${icon}) ${tally(group)}` : []));
  item.text = `Tower ${counts.join(' ')}`;
  item.tooltip = describeTally(tally);
  item.accessibilityInformation = { label: `Tower, ${item.tooltip}`, role: 'button' };
  item.backgroundColor =
    tally('needs-you') > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  if (counts.length > 0) item.show();
  else item.hide();
}
