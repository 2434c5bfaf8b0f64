import * as vscode from 'vscode';

/** The files that have unsaved changes in this window. */
export function unsavedHere(): vscode.Uri[] {
  const { workspace, window } = vscode;
  // A text may be edited in a diff or a merge, and a notebook or an image has no text document.
  const inTabs = window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ isDirty, input }) => (isDirty ? filesOf(input) : []));
  const uris = [...workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri), ...inTabs];
  const files = uris.filter(({ scheme }) => scheme === 'file');
  return [...new Map(files.map((uri) => [uri.fsPath, uri])).values()];
}

/** `result` is the file of a merge editor, whose kind of tab the API does not name yet. */
function filesOf(input: unknown): vscode.Uri[] {
  const { uri, result } = (input ?? {}) as Record<string, unknown>;
  return [uri, result].filter((each) => each instanceof vscode.Uri);
}

/** False where the editor could not save the file, which it has then said. */
export async function save(uri: vscode.Uri): Promise<boolean> {
  const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
  return document?.isDirty ? document.save() : (await vscode.workspace.save(uri)) !== undefined;
}
