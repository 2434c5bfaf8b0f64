import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { editorCommands } from './support/spies';
import { openFolders, openRepository } from './support/workspace';

describe("the editor's Source Control", () => {
  const enableGit = (value: boolean) =>
    vscode.workspace.getConfiguration('git').update('enabled', value, vscode.ConfigurationTarget.Global);
  after(() => enableGit(false));

  it("loses the missions' worktrees that it opened by itself, and keeps those that a person wants", async () => {
    const fixture = await TowerFixture.create({ 'a.txt': 'a\n' });
    const [reopened, added] = [
      (await fixture.start(['a.txt'])).tree.path,
      (await fixture.start(['b.txt'])).tree.path,
    ];
    const own = join(scratchFolder(), 'own');
    fixture.repo.git('worktree', 'add', own);
    await openRepository(fixture);
    await vscode.commands.executeCommand('tower.refresh');
    await enableGit(true);
    const extension = await vscode.extensions.getExtension('vscode.git').activate();
    await eventually('the git extension', () => extension.enabled);
    const isOpen = (path: string) =>
      extension.getAPI(1).repositories.some(({ rootUri }) => rootUri.fsPath === path);
    const closings = () =>
      editorCommands.filter(([id]) => id === 'git.close').map(([, root]) => (root as vscode.Uri).fsPath);

    await eventually(
      'the worktrees to close',
      () => closings().length === 2 && !isOpen(reopened) && !isOpen(added),
    );
    await vscode.commands.executeCommand('git.openRepository', reopened);
    await vscode.commands.executeCommand('git.openRepository', own);
    await openFolders(fixture.repo.path, added);
    await eventually('the added folder', () => isOpen(added));
    assert.deepEqual([fixture.repo.path, own, reopened].map(isOpen), [true, true, true]);
    assert.deepEqual(closings().sort(), [reopened, added].sort());
  });
});
