import * as vscode from 'vscode';
import type * as z from 'zod';
import type { missionDrafts } from '../../tower/operations/plan';
import { oneLine } from '../plain-text';

export type Drafts = z.output<typeof missionDrafts>;

interface Decision {
  action: 'run' | 'create' | 'edit';
  ticked: Drafts;
}

/** Shows the missions with a tick each. Undefined where the person leaves. */
export function pickMissions(drafts: Drafts): Promise<Decision | undefined> {
  const items = drafts.map((draft) => ({ draft, ...describe(draft, drafts) }));
  const edit = { iconPath: new vscode.ThemeIcon('edit'), tooltip: vscode.l10n.t('Edit the Plan') };
  const create = { iconPath: new vscode.ThemeIcon('add'), tooltip: vscode.l10n.t('Create Without Running') };
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  picker.title = vscode.l10n.t('Proposed Missions');
  picker.placeholder = vscode.l10n.t('Press Enter to run the ticked missions and merge those that pass');
  picker.canSelectMany = picker.ignoreFocusOut = true;
  picker.buttons = [edit, create];
  picker.items = items;
  picker.selectedItems = items;

  return new Promise<Decision | undefined>((resolve) => {
    const decide = (action: Decision['action']): void => {
      const ticked = items.filter((item) => picker.selectedItems.includes(item)).map(({ draft }) => draft);
      if (ticked.length > 0 || action === 'edit') resolve({ action, ticked });
    };
    picker.onDidAccept(() => decide('run'));
    picker.onDidTriggerButton((button) => decide(button === edit ? 'edit' : 'create'));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

function describe({ title, kind, scope, tasks, deps }: Drafts[number], all: Drafts): vscode.QuickPickItem {
  const earlier = deps.map((dep) => all.find(({ key }) => key === dep)?.title ?? dep);
  const facts = [
    kind === 'survey' ? vscode.l10n.t('survey') : scope.join(', '),
    ...(earlier.length > 0 ? [vscode.l10n.t('after {0}', earlier.join(', '))] : []),
  ];
  return {
    label: oneLine(title),
    description: oneLine(facts.join(' · ')),
    detail: oneLine(tasks.join(' · ')) || undefined,
  };
}
