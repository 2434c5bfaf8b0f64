import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { findAgents } from '../../agents/acp/installed';
import type { AgentId } from '../../agents/runtime';
import type { Config } from '../../tower/config/schema';
import { cancellably } from '../ui/progress';
import type { Workbench } from '../workbench/workbench';
import { type KnownAgent, knownAgents } from './installed';
import { setUpDsh } from './set-up-dsh';

const { l10n } = vscode;
const LOOK_AGAIN_MS = 1000;

/** A row that is no preset, such as By Hand. */
export interface OtherChoice<Id> extends vscode.QuickPickItem {
  id: Id;
}

interface Question<Id> {
  title: string;
  placeholder: string;
  /** The settings of the repository that the agent is for. */
  config?: Config;
  before?: OtherChoice<Id>[];
  after?: OtherChoice<Id>[];
}

interface Row<Id> extends vscode.QuickPickItem {
  id?: Id | AgentId;
  agent?: KnownAgent;
}

export function byHand(): OtherChoice<'manual'> {
  return { id: 'manual', label: l10n.t('By Hand'), description: l10n.t('you, or any agent in a terminal') };
}

/** Asks for an installed agent. Choosing a missing one leads through its installation, and back to the question. */
export async function pickAgent<Id extends string = never>(
  workbench: Workbench,
  question: Question<Id>,
): Promise<Id | AgentId | undefined> {
  for (;;) {
    const answer = await ask(question, await knownAgents(workbench.context, question.config));
    const agent = answer?.row.agent;
    if (!agent || (agent.isInstalled && !answer.wantsSignIn)) return answer?.row.id;
    if (agent.id === 'dsh') await setUpDsh(workbench);
    else if (!(await (answer.wantsSignIn ? signIn(agent) : install(agent)))) return undefined;
  }
}

function ask<Id>(
  { title, placeholder, before = [], after = [] }: Question<Id>,
  agents: readonly KnownAgent[],
): Promise<{ row: Row<Id>; wantsSignIn: boolean } | undefined> {
  const section = (label: string, rows: Row<Id>[]): Row<Id>[] =>
    rows.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...rows] : [];
  const rowsOf = (fits: (agent: KnownAgent) => boolean): Row<Id>[] => agents.filter(fits).map(rowFor);
  const picker = vscode.window.createQuickPick<Row<Id>>();
  Object.assign(picker, { title, placeholder, ignoreFocusOut: true });
  picker.items = [
    ...before,
    ...section(
      l10n.t('installed'),
      rowsOf(({ isInstalled, hasCli }) => isInstalled || hasCli),
    ),
    ...after,
    ...section(
      l10n.t('not installed'),
      rowsOf(({ isInstalled, hasCli }) => !isInstalled && !hasCli),
    ),
  ];
  return new Promise<{ row: Row<Id>; wantsSignIn: boolean } | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const [row] = picker.selectedItems;
      if (row) resolve({ row, wantsSignIn: false });
    });
    picker.onDidTriggerItemButton(({ item }) => resolve({ row: item, wantsSignIn: true }));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

function rowFor(agent: KnownAgent): Row<never> {
  const { id, name: label, isInstalled, hasCli, tested } = agent;
  if (!isInstalled) {
    return { id, agent, label, description: hasCli ? l10n.t('install its adapter…') : l10n.t('install…') };
  }
  const buttons = [{ iconPath: new vscode.ThemeIcon('account'), tooltip: l10n.t('Sign In') }];
  return { id, agent, label, buttons, description: tested && l10n.t('tested with {0}', tested) };
}

/** Whether the person wants to go on. */
async function install(agent: KnownAgent): Promise<boolean> {
  const { name, hasCli } = agent;
  const question = hasCli
    ? l10n.t('{0} is installed, but Tower talks to it through an adapter. Install that?', name)
    : l10n.t('Install {0}?', name);
  const detail = l10n.t('This is typed into a terminal, and runs when you press Enter there:');
  const options = { modal: true, detail: `${detail}\n\n${agent.install}` };
  if (!(await vscode.window.showInformationMessage(question, options, l10n.t('Open Terminal')))) return true;
  typeInTerminal(name, agent.install);
  // A plain notification would hide itself long before npm is done.
  const found = await cancellably(l10n.t('Waiting for {0}', name), async (signal, report) => {
    report(l10n.t('Press Enter in the terminal. If this stays when npm has finished, restart the editor.'));
    while (!(await findAgents(process.env)).some(({ id, path }) => id === agent.id && path)) {
      await sleep(LOOK_AGAIN_MS, undefined, { signal });
    }
  });
  return found !== undefined;
}

async function signIn({ name, signIn: command }: KnownAgent): Promise<boolean> {
  typeInTerminal(name, command);
  const advice = l10n.t('Press Enter in the terminal, sign in to {0}, and then continue.', name);
  return (await vscode.window.showInformationMessage(advice, l10n.t('Continue'))) !== undefined;
}

/** Running it is left to the person. The terminal starts at home, where no project's settings apply. */
function typeInTerminal(name: string, command: string): void {
  const terminal = vscode.window.createTerminal({ name, cwd: homedir() });
  terminal.show();
  terminal.sendText(command, false);
}
