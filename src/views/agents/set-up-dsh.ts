import { join } from 'node:path';
import * as vscode from 'vscode';
import { OLDEST_NODE, PINNED_DSH } from '../../agents/dsh/advice';
import { installDsh } from '../../agents/dsh/install';
import { checkDsh, testConnection } from '../../agents/dsh/trial';
import { type CodedError, toCodedError } from '../../platform/errors';
import { printable } from '../../platform/text';
import { inert } from '../ui/plain-text';
import { cancellably } from '../ui/progress';
import { askSecret } from '../ui/questions';
import type { Workbench } from '../workbench/workbench';
import { installFolder } from './dsh-settings';
import { storedKey, storeKey } from './stored-key';

/** Looks at what is there, mends the first thing that is wrong, and looks again, until DSH works or the person stops. */
export async function setUpDsh(workbench: Workbench): Promise<void> {
  for (let again = true; again;) {
    const checked = await cancellably(vscode.l10n.t('Starting DSH…'), () =>
      checkDsh(workbench.runtimes.dsh).catch(toCodedError),
    );
    if (!checked) return;
    const problem = checked.value;
    if (!problem) again = await offerTest(workbench);
    else {
      again = await (problem.needs === 'api-key' ? askForKey(workbench) : offerInstall(workbench, problem));
    }
  }
}

async function offerInstall({ context, log }: Workbench, problem: CodedError): Promise<boolean> {
  const folder = installFolder(context);
  const [install, settings] = [vscode.l10n.t('Install'), vscode.l10n.t('Open Settings')];
  const wouldHelp = problem.needs === 'dsh';
  const terms = vscode.l10n.t(
    'npm downloads about 300 MB into {0}. It needs Node {1} or newer, and leaves any other DSH alone.',
    folder,
    OLDEST_NODE,
  );
  const choice = await vscode.window.showInformationMessage(
    wouldHelp
      ? vscode.l10n.t('Install DSH {0} for Tower & Scout?', PINNED_DSH)
      : vscode.l10n.t('DSH cannot be started.'),
    { modal: true, detail: [printable(problem.detail), ...(wouldHelp ? [terms] : [])].join('\n\n') },
    ...(wouldHelp ? [install, settings] : [settings]),
  );
  if (choice === settings) {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'tower.agents.dsh.command');
  }
  if (choice !== install) return false;
  const pinsFolder = context.asAbsolutePath(join('dist', 'dsh'));
  const installed = await cancellably(vscode.l10n.t('Installing DSH {0}…', PINNED_DSH), (signal) =>
    installDsh({ pinsFolder, installFolder: folder, env: process.env, log, signal }),
  );
  return installed !== undefined;
}

async function askForKey({ context }: Workbench): Promise<boolean> {
  const prompt = vscode.l10n.t(
    "Your DeepSeek API key. It is kept in the editor's secret storage and given only to DSH.",
  );
  const key = await askSecret(prompt, {
    title: vscode.l10n.t('Set Up DSH'),
    password: true,
    validateInput: (text) =>
      /^[!-~]+$/.test(text.trim()) ? undefined : vscode.l10n.t('Paste the key alone, without spaces.'),
  });
  if (key) await storeKey(context, key.trim());
  return Boolean(key);
}

async function offerTest(workbench: Workbench): Promise<boolean> {
  const { context } = workbench;
  const { replaces } = await workbench.runtimes.dsh.describe();
  if (replaces) {
    void vscode.window.showWarningMessage(
      vscode.l10n.t('The installed copy runs in place of your own DSH. {0}', inert(replaces)),
    );
  }
  const hasOwnKey = (await storedKey(context)) !== undefined;
  const forget = {
    label: `$(trash) ${vscode.l10n.t('Forget the Stored Key')}`,
    description: vscode.l10n.t("Go back to DSH's own credentials"),
    run: () => storeKey(context, undefined).then(() => true),
  };
  const actions = [
    {
      label: `$(plug) ${vscode.l10n.t('Test the Connection')}`,
      description: vscode.l10n.t('Sends the model one short request'),
      run: () => runTest(workbench),
    },
    { label: `$(key) ${vscode.l10n.t('Enter Another API Key')}`, run: () => askForKey(workbench) },
    ...(hasOwnKey ? [forget] : []),
  ];
  const action = await vscode.window.showQuickPick(actions, {
    title: vscode.l10n.t('Set Up DSH'),
    placeHolder: hasOwnKey
      ? vscode.l10n.t('DSH runs, with the key stored in the editor')
      : vscode.l10n.t('DSH runs, with its own credentials'),
    ignoreFocusOut: true,
  });
  return (await action?.run()) ?? false;
}

async function runTest({ runtimes }: Workbench): Promise<boolean> {
  const tested = await cancellably(vscode.l10n.t('Asking the model…'), (signal) =>
    testConnection(runtimes.dsh, signal),
  );
  if (tested) void vscode.window.showInformationMessage(vscode.l10n.t('DSH is ready: the model answered.'));
  return false;
}
