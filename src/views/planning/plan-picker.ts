import * as vscode from 'vscode';
import type * as z from 'zod';
import type { missionDrafts } from '../../tower/operations/plan';
import { oneLine } from '../ui/plain-text';

export type Plan = z.output<typeof missionDrafts>;

interface Decision {
  action: 'run' | 'create' | 'edit' | 'leave';
  ticked: Plan;
}

/** Shows the missions with a tick each, but for those whose titles are `rejected`. */
export function pickMissions(drafts: Plan, rejected: readonly string[]): Promise<Decision> {
  const items = drafts.map((draft) => ({ draft, ...describe(draft, drafts) }));
  const edit = { iconPath: new vscode.ThemeIcon('edit'), tooltip: vscode.l10n.t('Edit the Plan') };
  const create = { iconPath: new vscode.ThemeIcon('add'), tooltip: vscode.l10n.t('Create Without Running') };
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  picker.title = vscode.l10n.t('Proposed Missions');
  picker.placeholder = vscode.l10n.t('Press Enter to run the ticked missions and merge those that pass');
  picker.canSelectMany = picker.ignoreFocusOut = true;
  picker.buttons = [edit, create];
  picker.items = items;
  picker.selectedItems = items.filter(({ draft }) => !rejected.includes(draft.title));

  return new Promise<Decision>((resolve) => {
    const decide = (action: Decision['action']): void => {
      const ticked = items.filter((item) => picker.selectedItems.includes(item)).map(({ draft }) => draft);
      if (ticked.length > 0 || action === 'edit' || action === 'leave') resolve({ action, ticked });
    };
    picker.onDidAccept(() => decide('run'));
    picker.onDidTriggerButton((button) => decide(button === edit ? 'edit' : 'create'));
    picker.onDidHide(() => decide('leave'));
    picker.show();
  }).finally(() => picker.dispose());
}

function describe(
  { title, kind, scope, tasks, deps, base, from, ...crew }: Plan[number],
  all: Plan,
): vscode.QuickPickItem {
  const earlier = deps.map((dep) => all.find(({ key }) => key === dep)?.title ?? dep);
  const worker = [crew.agent, crew.model].join(' ').trim();
  const reviewer = [crew.reviewerAgent, crew.reviewerModel].join(' ').trim();
  const facts = [
    worker,
    reviewer && vscode.l10n.t('reviewed by {0}', reviewer),
    kind === 'survey' ? vscode.l10n.t('survey') : scope.join(', '),
    ...(from ? [vscode.l10n.t('from {0}', from)] : []),
    ...(base ? [vscode.l10n.t('into {0}', base)] : []),
    ...(earlier.length > 0 ? [vscode.l10n.t('after {0}', earlier.join(', '))] : []),
  ];
  return {
    label: oneLine(title),
    description: oneLine(facts.filter(Boolean).join(' · ')),
    detail: oneLine(tasks.join(' · ')) || undefined,
  };
}
