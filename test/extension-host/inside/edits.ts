import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Folder } from '../../support/repository';
import { eventually } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { openRepository, openTabs } from './support/workspace';

/** Types at the start of a file, and does not save. */
async function type(tree: Folder, file: string, text: string) {
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(join(tree.path, file)));
  await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
  return editor.document;
}

describe("a person's edits", () => {
  let fixture: TowerFixture;

  before(async () => {
    fixture = await TowerFixture.create({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
    await openRepository(fixture);
  });

  it('are offered for saving by every command that goes by the worktree, and come back with Undo', async () => {
    const { id, tree, worker } = await fixture.start(['a.txt'], { title: 'Typed' });
    await type(tree, 'a.txt', 'first ');
    await person.onMission('commit', id);
    await person.confirm(/Save your changes in M1 first\?\nUnsaved: a\.txt/, 'Save and Go On');
    await person.answer('Commit message', 'Edit a');
    await person.idle();
    await fixture.complete({ worker });

    await person.row(/Typed.*can merge/);
    const document = await type(tree, 'a.txt', 'second ');
    const target = { checkout: fixture.repo.path, missionId: id };
    for (const command of [
      'complete',
      'merge',
      'land',
      'landAll',
      'runPlan',
      'abandon',
      'createPullRequest',
    ] as const) {
      person.start(command, target);
      await person.confirm('Save your changes', 'Cancel');
      await person.idle();
    }
    person.start('land', target);
    await person.confirm('Save your changes', 'Go On Without Saving');
    await person.notification(`Landed ${id}`);
    assert.deepEqual([fixture.repo.read('a.txt'), document.isDirty], ['first a\n', true]);

    person.start('cleanUp');
    await person.confirm('Save your changes', 'Save and Go On');
    await person.confirm(/Undo brings back what was saved[^]*Rescued: a\.txt/, 'Remove');
    await person.notification('Removed the worktrees');
    await person.accept(`Landed ${id}`, 'Undo');
    await person.clickOnRow(/Typed.*by hand/, 'Commit…');
    await person.answer('Commit message for a.txt', 'Edit a again');
    await person.idle();
    assert.equal(fixture.repo.git('show', 'tower/m2-typed:a.txt'), 'second first a');
  });

  it('resolve a conflict in the merge editor, apart from what comes in', async () => {
    const { id, tree } = await fixture.completed({ 'b.txt': 'mine\n', 'd.txt': 'd\n' }, ['*.txt'], {
      title: 'Clashing',
    });
    fixture.repo.commit({ 'b.txt': 'theirs\n', 'c.txt': 'c\nincoming\n' });
    await person.onMission('resolveConflicts', id);
    await person.notification('Resolve the conflicts in b.txt, and save. Then click Commit.');
    await eventually('the merge editor', () =>
      openTabs().some(({ label, isDirty }) => label.includes('Merging: b.txt') && isDirty),
    );

    await person.row(/Incoming from main.*1 file/);

    // The merge editor holds the text from before both changes, and has not saved it.
    await person.accept('Then click Commit.', 'Commit…');
    await person.confirm('Unsaved: b.txt', 'Save and Go On');
    await person.confirm('neither side was taken', 'Cancel');
    await person.idle();

    await vscode.commands.executeCommand('merge.acceptAllInput1');
    tree.write({ 'c.txt': 'c\n' });
    await person.onMission('commit', id);
    await person.confirm('Unsaved: b.txt', 'Save and Go On');
    await person.answer('Commit message', 'Resolve');
    await person.accept('undoes work of the base: c.txt', 'Discard Changes');
    await person.confirm('Discard the uncommitted changes to c.txt?', 'Discard');
    await person.idle();
    await person.onMission('commit', id);
    await person.answer('Commit message for b.txt', 'Resolve');
    await person.accept('are resolved', 'Mark Complete…');
    await person.answer('What was done', 'Resolved.');
    await person.row(/Clashing.*can merge/);
    assert.deepEqual([tree.read('b.txt'), tree.read('c.txt')], ['theirs\n', 'c\nincoming\n']);
  });
});
