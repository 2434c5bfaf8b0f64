import * as vscode from 'vscode';
import { messageOf } from '../platform/errors';
import type { Log } from '../platform/events';
import { showError } from './offers';
import { targetOf } from './target';

/** Scout's console explains Restricted Mode by itself. */
const NEEDS_NO_TRUST = /^scout\.|^tower\.(showLog|getStarted)$/;

export function registerCommand(
  id: string,
  run: (...args: unknown[]) => unknown,
  log: Log,
): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: unknown[]) => {
    try {
      if (vscode.workspace.isTrusted || NEEDS_NO_TRUST.test(id)) await run(...args);
      else void askForTrust();
    } catch (error) {
      log(`${id}: ${messageOf(error)}`);
      showError(error, targetOf(args[0]));
    }
  });
}

async function askForTrust(): Promise<void> {
  const message = vscode.l10n.t(
    'Tower runs git and coding agents, so it waits until you trust this workspace.',
  );
  if (await vscode.window.showWarningMessage(message, vscode.l10n.t('Manage Workspace Trust'))) {
    await vscode.commands.executeCommand('workbench.trust.manage');
  }
}
