import * as vscode from 'vscode';
import {
  connect,
  disconnect,
  type PatchChange,
  planConnection,
  requireUsersDsh,
} from '../../agents/dsh/connection';
import { launchFor } from '../../agents/dsh/launch';
import { patchFilePath } from '../../agents/dsh/patch-file';
import type { Workbench } from '../workbench/workbench';
import { dshSettings, pluginPath } from './dsh-settings';

const PREVIEW_SCHEME = 'tower-dsh-patch';

export async function connectDsh({ context, runtimes, log }: Workbench): Promise<void> {
  const launch = await launchFor(await dshSettings(context), process.env, pluginPath(context));
  requireUsersDsh(launch);
  const { home } = runtimes.dsh;
  const change = await planConnection(home);
  if (change.before !== change.after && !(await consentTo(change, patchFilePath(home)))) return;
  await vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: vscode.l10n.t('Checking that DSH loads Tower…'),
    },
    () => connect(launch, change, log),
  );
  void vscode.window.showInformationMessage(
    vscode.l10n.t(
      'DSH is connected. In "dsh web", open a conversation in your repository and type /tower and a goal.',
    ),
  );
}

export async function disconnectDsh({ runtimes }: Workbench): Promise<void> {
  const wasConnected = await disconnect(runtimes.dsh.home);
  void vscode.window.showInformationMessage(
    wasConnected
      ? vscode.l10n.t("Tower's row is gone from DSH's patch file. Workers and Scout do not need it.")
      : vscode.l10n.t('DSH is not connected, so nothing was changed.'),
  );
}

/** Shows the change as a diff, and asks in a way that leaves the diff free to read and scroll. */
async function consentTo({ before, after }: PatchChange, path: string): Promise<boolean> {
  const side = (query: string): vscode.Uri => vscode.Uri.file(path).with({ scheme: PREVIEW_SCHEME, query });
  const provider = vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
    provideTextDocumentContent: ({ query }) => (query.startsWith('before') ? before : after),
  });
  try {
    // The editor remembers a document's text by its address.
    const sides = ['before', 'after'].map((name) => side(`${name}-${Date.now()}`));
    await vscode.commands.executeCommand(
      'vscode.diff',
      ...sides,
      vscode.l10n.t('Connect DSH: proposed change'),
    );
    const accept = { label: vscode.l10n.t('Connect'), detail: path };
    const choice = await vscode.window.showQuickPick([accept, { label: vscode.l10n.t('Cancel') }], {
      placeHolder: vscode.l10n.t('Add this row? It gives your own DSH the /tower command.'),
      ignoreFocusOut: true,
    });
    return choice === accept;
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(
        ({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === PREVIEW_SCHEME,
      ),
    );
    provider.dispose();
  }
}
