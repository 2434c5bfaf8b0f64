import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { unsavedHere } from './editors';

/** Keeps the other windows informed of what is unsaved in this one. */
export function followUnsavedFiles(context: vscode.ExtensionContext, log: Log): vscode.Disposable {
  let listed = '[]';
  let writing = Promise.resolve();
  const update = (): void => {
    const files = unsavedHere().map(({ fsPath }) => fsPath);
    if (JSON.stringify(files) === listed) return;
    listed = JSON.stringify(files);
    writing = writing
      .then(async () => (await import('./other-windows')).listUnsaved(context, files))
      .catch((error: unknown) => log(messageOf(error)));
  };
  // The editor restores unsaved files when a window opens.
  update();
  return vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(update),
    vscode.workspace.onDidChangeTextDocument(({ contentChanges }) => contentChanges.length === 0 && update()),
    vscode.workspace.onDidCloseTextDocument(update),
  );
}
