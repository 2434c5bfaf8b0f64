import * as vscode from 'vscode';
import { parse, stringify } from 'yaml';
import type * as z from 'zod';
import { messageOf } from '../../platform/errors';
import { EDITOR } from '../../tower/callers';
import { missionDrafts } from '../../tower/operations/plan';
import type { Tower } from '../../tower/tower';
import { inert, oneLine } from '../plain-text';

export type Drafts = z.output<typeof missionDrafts>;

export interface Decision {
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
    detail: oneLine(tasks.join(' · ')),
  };
}

/** Opens the plan as YAML, and asks until Tower would take it. Undefined where the person gives up. */
export async function editPlan(tower: Tower, drafts: Drafts): Promise<Drafts | undefined> {
  const document = await vscode.workspace.openTextDocument({ language: 'yaml', content: stringify(drafts) });
  await vscode.window.showTextDocument(document);
  const done = vscode.l10n.t('Done');
  let asking = vscode.window.showInformationMessage(vscode.l10n.t('Edit the plan, then choose Done.'), done);
  while ((await asking) === done && !document.isClosed) {
    try {
      const missions: unknown = parse(document.getText());
      await tower.call('plan', { missions, dryRun: true }, EDITOR);
      await vscode.window.showTextDocument(document);
      await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      return missionDrafts.parse(missions);
    } catch (error) {
      asking = vscode.window.showErrorMessage(inert(messageOf(error)), done);
    }
  }
  return undefined;
}
