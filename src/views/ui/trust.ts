import { commands, l10n, window } from 'vscode';

export function untrusted(): string {
  return l10n.t('Tower & Scout runs git and coding agents, so it waits until you trust this workspace.');
}

export async function askForTrust(): Promise<void> {
  if (await window.showWarningMessage(untrusted(), l10n.t('Manage Workspace Trust'))) {
    await commands.executeCommand('workbench.trust.manage');
  }
}
