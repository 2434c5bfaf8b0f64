import * as vscode from 'vscode';
import { readTextIfPresent } from '../../platform/files';

const { window, workspace } = vscode;

/**
 * Opens a file, and resolves to its text once its last tab has closed. The editor closes a tab without waiting
 * for a save that is under way or that Auto Save is about to make, so this waits for the save.
 */
export async function editUntilClosed(file: vscode.Uri): Promise<string> {
  const showsFile = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputText && input.uri.fsPath === file.fsPath;
  const listeners: vscode.Disposable[] = [];
  const document = await workspace.openTextDocument(file);
  let hasClosed = false;
  const ended = new Promise<void>((resolve) => {
    const look = (): void => {
      const isOpen = window.tabGroups.all.some(({ tabs }) => tabs.some(showsFile));
      if (hasClosed && !isOpen && !document.isDirty) resolve();
    };
    listeners.push(
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        hasClosed ||= closed.some(showsFile);
        look();
      }),
      workspace.onDidChangeTextDocument(look),
      workspace.onDidSaveTextDocument(look),
      workspace.onDidCloseTextDocument(look),
    );
  });
  try {
    await window.showTextDocument(document, { preview: false });
    await ended;
  } finally {
    for (const listener of listeners) listener.dispose();
  }
  return (await readTextIfPresent(file.fsPath)) ?? '';
}
