import * as vscode from 'vscode';
import { findHost } from '../../../../src/bridge/client';
import { eventually } from '../../../support/scratch';
import type { TowerFixture } from '../../../support/tower';

const { workspace, window } = vscode;

/**
 * Makes these the workspace's folders after the first, which is empty and stays: a change to it would restart
 * the extension host. The editor refuses while an earlier change is under way.
 */
export async function openFolders(...paths: string[]) {
  const folders = paths.map((path) => ({ uri: vscode.Uri.file(path) }));
  const changed = new Promise((resolve) => workspace.onDidChangeWorkspaceFolders(resolve));
  await eventually('the change of folders', () =>
    workspace.updateWorkspaceFolders(1, workspace.workspaceFolders!.length - 1, ...folders),
  );
  await changed;
}

/** Makes this the window's only repository. */
export async function openRepository({ repo, stateDir }: TowerFixture) {
  await openFolders(repo.path);
  await eventually('the bridge', () => findHost(stateDir.path));
}

export function openTabs() {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

export async function closeTabs() {
  if (openTabs().length === 0) return;
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  await eventually('the tabs to close', () => openTabs().length === 0);
}

/** Changes one of the user's `tower.*` settings. Undefined removes it. */
export function setUserSetting(key: string, value?: unknown) {
  return workspace.getConfiguration('tower').update(key, value, vscode.ConfigurationTarget.Global);
}

/** Settles the merge editor in front. It would ask before it closed with an open conflict, and tests get no dialogs. */
export async function takeIncoming() {
  await eventually('the merge editor', () =>
    openTabs().some(({ label, isActive, isDirty }) => label.startsWith('Merging: ') && isActive && isDirty),
  );
  await vscode.commands.executeCommand('merge.acceptAllInput1');
}
