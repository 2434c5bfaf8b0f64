import * as vscode from 'vscode';

/** Shows the README, which links to every page. The `.vsix` holds it in `manual/`, and a clone at its top. */
export async function openManual({ extensionMode, extensionUri }: vscode.ExtensionContext): Promise<void> {
  const folder = extensionMode === vscode.ExtensionMode.Production ? 'manual' : '.';
  const readme = vscode.Uri.joinPath(extensionUri, folder, 'README.md');
  await vscode.commands.executeCommand('markdown.showPreview', readme);
}
