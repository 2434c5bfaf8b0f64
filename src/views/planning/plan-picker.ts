import * as vscode from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import { crewsOf } from '../../tower/rules/attempts';
import { oneLine } from '../ui/plain-text';
import { type Draft, namedBy, type Proposed, unmetNeeds, withTicks } from './proposal';

interface Decision {
  action: 'run' | 'create' | 'edit' | 'leave';
  /** With the ticks as the person left them. */
  plan: Proposed[];
}

export function pickMissions(shown: readonly Proposed[]): Promise<Decision> {
  const items = shown.map((proposed) => ({ proposed, ...describe(proposed.draft, shown) }));
  const edit = { iconPath: new vscode.ThemeIcon('edit'), tooltip: vscode.l10n.t('Edit the Plan') };
  const create = { iconPath: new vscode.ThemeIcon('add'), tooltip: vscode.l10n.t('Create Without Running') };
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  picker.title = vscode.l10n.t('Proposed Missions');
  picker.placeholder = vscode.l10n.t('Press Enter to run the ticked missions and merge those that pass');
  picker.canSelectMany = picker.ignoreFocusOut = true;
  picker.buttons = [edit, create];
  picker.items = items;
  picker.selectedItems = items.filter(({ proposed }) => proposed.ticked);

  return new Promise<Decision>((resolve) => {
    const decide = (action: Decision['action']): void => {
      const plan = items.map((item) => ({ ...item.proposed, ticked: picker.selectedItems.includes(item) }));
      if (picker.selectedItems.length > 0 || action === 'edit' || action === 'leave') {
        resolve({ action, plan });
      }
    };
    picker.onDidAccept(() => decide('run'));
    picker.onDidTriggerButton((button) => decide(button === edit ? 'edit' : 'create'));
    picker.onDidHide(() => decide('leave'));
    picker.show();
  }).finally(() => picker.dispose());
}

/**
 * Where a ticked mission needs an unticked one, asks what is meant. Resolves to `go-on` where the ticked missions
 * are to be created, and otherwise to the plan that is to be shown again.
 */
export async function meetNeeds(plan: Proposed[]): Promise<Proposed[] | 'go-on'> {
  const { missing, dependants } = unmetNeeds(plan);
  if (missing.length === 0) return 'go-on';
  const titles = (missions: Proposed[]): string =>
    oneLine(listFirstFew(missions.map(({ draft }) => `“${draft.title}”`)));
  const ways = [
    {
      label: vscode.l10n.t('Tick What Is Needed'),
      detail: vscode.l10n.t('Also create {0}', titles(missing)),
      way: withTicks(plan, missing, true),
    },
    {
      label: vscode.l10n.t('Untick What Depends on It'),
      detail: vscode.l10n.t('Also leave out {0}', titles(dependants)),
      way: withTicks(plan, dependants, false),
    },
    {
      label: vscode.l10n.t('Go On Without It'),
      detail: vscode.l10n.t('Create {0} without that dependency', titles(dependants)),
      way: 'go-on' as const,
    },
  ];
  const chosen = await vscode.window.showQuickPick(ways, {
    title: vscode.l10n.t('A Needed Mission Is Unticked'),
    placeHolder: vscode.l10n.t(
      'You unticked {0}, which must come before {1}',
      titles(missing),
      titles(dependants),
    ),
    ignoreFocusOut: true,
  });
  return chosen?.way ?? plan;
}

function describe(
  { title, kind, scope, tasks, deps, base, from, attempts, ...crew }: Draft,
  all: readonly Proposed[],
): vscode.QuickPickItem {
  const earlier = deps.map((dep) => namedBy(all, dep)?.draft.title ?? dep);
  const worker = [crew.agent, crew.model].join(' ').trim();
  const reviewer = [crew.reviewerAgent, crew.reviewerModel].join(' ').trim();
  const count = crewsOf({ attempts }).length;
  const facts = [
    worker,
    count > 1 && vscode.l10n.t('{0} attempts', count),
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
