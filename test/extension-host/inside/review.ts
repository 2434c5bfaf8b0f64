import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { EDITOR } from '../../../src/tower/model/callers';
import { Drafts } from '../../../src/views/review/drafts';
import { eventually } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { editorCommands } from './support/spies';
import { closeTabs, openRepository } from './support/workspace';

const frontTab = (text: string) =>
  eventually(`the tab ${text}`, () => vscode.window.tabGroups.activeTabGroup.activeTab?.label.includes(text));

/** The files of the diff that was opened last: the address that names each, and those of its two sides. */
function lastDiff() {
  return editorCommands.findLast(([id]) => id === 'vscode.changes')[2] as (vscode.Uri | undefined)[][];
}

const textOf = async (uri?: vscode.Uri) => uri && (await vscode.workspace.openTextDocument(uri)).getText();

describe('reviewing a mission that is done by hand', () => {
  let fixture: TowerFixture;
  let job: Awaited<ReturnType<TowerFixture['start']>>;
  const reviews = async () => (await fixture.tower.missionDetail(job.id)).reviews;

  before(async () => {
    fixture = await TowerFixture.create(
      { 'old.txt': 'obsolete\n', 'notes.txt': 'first\n' },
      { 'merge.requireApproval': true },
    );
    job = await fixture.start(['notes.txt', 'old.txt', 'new.txt'], { title: 'Tidy notes' });
    job.tree.git('rm', 'old.txt');
    job.tree.commit({ 'notes.txt': 'second\n' });
    await fixture.complete(job);
    await openRepository(fixture);
  });

  it('says that there is no review to compare with', async () => {
    person.start('showChangesSinceReview');
    await person.notification('That applies to no mission');
  });

  it('shows the changes before it approves any, approves the commit shown, and shows newer work first', async () => {
    job.tree.write({ 'notes.txt': 'third\n', 'new.txt': 'untracked\n' });
    person.start('approve');
    await person.pick('Tidy notes');
    await person.notification('Approve them?');
    await frontTab('Tidy notes');
    const files = lastDiff().map(async ([name, before, after]) => [
      name.path.includes('(uncommitted)'),
      await textOf(before),
      await textOf(after),
    ]);
    assert.deepEqual((await Promise.all(files)).sort(), [
      [false, 'first\n', 'second\n'],
      [false, 'obsolete\n', undefined],
      [true, undefined, 'untracked\n'],
      [true, 'second\n', 'third\n'],
    ]);
    assert.deepEqual(await reviews(), []);

    const shown = job.tree.head();
    const newer = job.tree.commit({}).slice(0, 8);
    person.start('approve');
    await person.notification(`has since moved on to ${newer}`);
    assert.equal((await reviews())[0].commit, shown);
    assert.deepEqual(await fixture.gates(job.id), ['approval-required']);

    person.start('approve');
    await frontTab(`..${newer}`);
    await person.idle();
    assert.equal((await reviews()).length, 1);
  });

  it('describes a picture, and takes no look at what is new for a look at the whole', async () => {
    const { id, tree } = await fixture.completed({ 'logo.png': 'PNG\0' }, ['logo.png', 'more.txt']);
    const approvals = async () =>
      (await fixture.tower.missionDetail(id)).reviews.filter(({ byPerson }) => byPerson).length;
    await fixture.review(id);
    tree.commit({ 'more.txt': 'more\n' });
    const target = { checkout: fixture.repo.path, missionId: id };
    await vscode.commands.executeCommand('tower.showChangesSinceReview', target);
    assert.equal(lastDiff().length, 1);

    await vscode.commands.executeCommand('tower.approve', target);
    assert.equal(await approvals(), 0);
    assert.match(await textOf(lastDiff()[0][2]), /^Binary file\nPath: logo\.png\n.*\nBytes: 4\n/);
    await person.accept('had not been shown all', 'Approve');
    await person.notification(`Approved ${id}`);
    assert.equal(await approvals(), 1);

    fixture.configure({});
    tree.commit({ 'more.txt': 'unapproved\n' });
    for (const command of ['merge', 'land', 'landAll', 'runPlan', 'createPullRequest'] as const) {
      person.start(command, { ...target, toLand: [id], toRun: [id] });
      await person.confirm(`${id}, with changes made since your approval`, 'Cancel');
      await person.idle();
    }
    assert.equal((await fixture.mission(id)).status, 'completed');
    await fixture.abandon(id);
  });

  it('shows everything after changes were requested unseen, and asks before it approves no change', async () => {
    const other = await fixture.completed({ 'unseen.txt': 'x\n' }, ['unseen.txt', 'fix.txt']);
    const target = { checkout: fixture.repo.path, missionId: other.id };
    await fixture.must('review', { missionId: other.id, status: 'p2', merge: 'hold' }, EDITOR);
    other.tree.commit({ 'fix.txt': 'x\n' });
    await vscode.commands.executeCommand('tower.showChangesSinceReview', target);
    await vscode.commands.executeCommand('tower.approve', target);
    assert.equal(lastDiff().length, 2);

    other.tree.git('rm', 'unseen.txt', 'fix.txt');
    other.tree.commit({});
    person.start('approve', target);
    await person.confirm('changes no file', 'Cancel');
    await person.idle();
    assert.equal((await fixture.tower.missionDetail(other.id)).reviews.length, 1);
    await fixture.abandon(other.id);
  });

  it('asks before a merge would leave a comment unsent, and Undo brings the comment back', async () => {
    const { id } = await fixture.completed({ 'late.txt': 'too late\n' });
    fixture.configure({});
    await person.onMission('showChanges', id);
    await person.idle();
    const thread = { uri: lastDiff()[0][2], range: new vscode.Range(0, 0, 0, 0), comments: [], dispose() {} };
    await vscode.commands.executeCommand('tower.addComment', { thread, text: 'One more thing.' });
    await closeTabs();

    person.start('runPlan', { toRun: [id] });
    await person.confirm(`Merge ${id} without sending`, 'Cancel');
    await person.onMission('merge', id);
    await person.confirm(`Merge ${id} without sending`, 'Merge');
    await person.accept(`Merged ${id}`, 'Undo');
    await person.notification(`Undid ${id}`);
    const [draft] = await new Drafts(fixture.stateDir.path, assert.fail).list();
    assert.deepEqual(
      [draft.missionId, draft.text],
      [(await fixture.mission(id)).undoneBy, 'One more thing.'],
    );
  });

  it('names a damaged draft, and asks before a verdict goes on without it', async () => {
    fixture.stateDir.write({ 'review-drafts/cut.json': '{"id' });
    await person.onMission('requestChanges', job.id);
    await person.notification('is not a review comment');
    await person.confirm('comments that cannot be read', 'Cancel');
    await person.idle();
    rmSync(join(fixture.stateDir.path, 'review-drafts/cut.json'));
  });

  it('asks which mission and what to change when no diff is in front', async () => {
    person.start('requestChanges');
    await person.pick('Tidy notes');
    await person.answer('What should the worker change?', 'Drop new.txt.');
    await person.notification(`sent to ${job.worker.name}`);
    const { messages } = await fixture.must('inbox', {}, job.worker);
    assert.match(messages.at(-1).body, /Drop new\.txt\./);
  });
});
