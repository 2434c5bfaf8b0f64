import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Folder } from '../../support/repository';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { editorCommands, trees } from './support/spies';
import { openRepository, setUserSetting, takeIncoming } from './support/workspace';

describe("the tree's commands", () => {
  let fixture: TowerFixture;

  before(async () => {
    fixture = await TowerFixture.create({
      'package.json': '{"scripts":{"test":"exit 0"}}',
      'package-lock.json': 'torn',
      'a.txt': 'a\n',
    });
    await setUserSetting('spawn.runtime', 'manual');
    await openRepository(fixture);
  });
  afterEach(async () => {
    fixture.configure({});
    for (const { id, status } of (await fixture.must('status')).missions) {
      if (status !== 'merged' && status !== 'abandoned') await fixture.abandon(id);
    }
  });
  after(() => setUserSetting('spawn.runtime', undefined));

  it('first use offers set-up and checks; a failed set-up is retried for the same worker', async () => {
    person.start('newMissionHere', vscode.Uri.file(join(fixture.repo.path, 'a.txt')));
    await person.answer('What should be different', 'Set up');
    await person.pick(/Use This Scope.*1 file/);
    await person.answer('Anything else', '');
    await person.idle();

    fixture.configure({ 'spawn.runtime': 'dsh' });
    await person.onMission('spawnWorkerWith', 'M1');
    await person.pick('By Hand');
    const offer = await person.asked('Set-up and Checks');
    assert.deepEqual(
      offer.items.map(({ label }) => label),
      ['npm ci', 'npm test', 'Keep spare worktrees ready: 2', 'npm install --package-lock-only'],
    );
    assert.deepEqual(offer.selectedItems, offer.items);
    offer.accepted.fire();
    await person.row(/M1.*Set-up failed/);
    await person.readsOutput(/^npm (error|ERR)/m);
    const config = await fixture.tower.config();
    assert.deepEqual([config['checks.commands'], config['worktrees.spares']], [['npm test'], 2]);
    assert.deepEqual((await fixture.must('roster')).roster, []);

    await person.idle();
    fixture.configure({ 'worktrees.setup': ['echo mended'], 'spawn.runtime': 'dsh' });
    await person.clickRow('Retry Set-up');
    await person.row(/M1.*by hand/);
    await person.readsOutput(/^mended$/m);
  });

  it('work by hand: tasks, commit, discard, complete, checks, merge and undo', async () => {
    fixture.configure({ 'checks.commands': ['echo checked'] });
    const { id, tree } = await fixture.start(['a.txt'], { title: 'By hand', tasks: ['Needless'] });
    await person.onMission('addTask', id);
    await person.answer('What is the task?', 'Edit a');
    await person.expand(/By hand.*0\/2/);
    await person.expand(/^Tasks/);
    await person.clickOnRow('Needless', 'Drop Task');
    await person.row(/Needless.*dropped/);
    await person.clickOnRow('Edit a', 'Mark Task Done');
    await person.row(/By hand.*1\/1/);

    tree.write({ 'a.txt': 'edited\n', 'stray.txt': 'oops\n' });
    await person.clickOnRow('By hand', 'Commit…');
    await person.answer('Commit message', 'Edit a');
    await person.accept('Outside the scope: stray.txt', 'Discard Changes');
    await person.confirm('stray.txt', 'Discard');
    await person.idle();
    assert.equal(tree.has('stray.txt'), false);
    await person.clickOnRow('By hand', 'Commit…');
    const again = await person.asked('Commit message');
    assert.equal(again.value, 'Edit a');
    again.accepted.fire();
    await person.clickOnRow(/By hand.*\+1 −1/, 'Mark Complete…');
    await person.answer('What was done', 'Edited.');

    await person.clickOnRow(/By hand.*can land/, 'Preflight');
    await person.accept('Checks have not run', 'Run Checks');
    await person.clickOnRow(/By hand.*can merge/, 'Merge');
    await person.notification(`Merged ${id}`);
    assert.equal(fixture.repo.read('a.txt'), 'edited\n');
    await person.accept(`Merged ${id}`, 'Undo');
    await person.notification(`Undid ${id}`);
    assert.equal(fixture.repo.read('a.txt'), 'a\n');
  });

  it('scope requests, blockers, pause, notes, and abandon with its undo', async () => {
    const { id, worker } = await fixture.start(['a.txt'], { title: 'Asking' });
    await fixture.must('mission', { scope: ['docs'] }, worker);
    person.start('runPlan');
    await person.notification(`Not landed: ${id} (Asks for a wider scope)`);
    await fixture.must('mission', { scope: ['ci'] }, worker);
    await person.accept('asks for a wider scope: docs', 'Grant Scope');
    await person.notification(`Nothing was granted, because ${id} now asks for something else: ci.`);
    await fixture.must('mission', { scope: ['docs'] }, worker);
    await person.row(/^docs$/);
    await person.clickRow(/^Grant Scope/);
    await person.idle();
    assert.deepEqual((await fixture.mission(id)).scope, ['a.txt', 'docs']);
    await person.onMission('editScope', id);
    await person.pick(/^a\.txt/);
    await person.pick(/Use This Scope.*0 files/);
    await person.idle();
    assert.deepEqual((await fixture.mission(id)).scope, ['docs']);

    await fixture.must('mission', { blocker: 'Which colour?' }, worker);
    await person.row('Which colour?');
    await person.clickRow(/^Resume/);
    await person.contextMenu(/Asking.*by hand/, 'Pause');
    await person.contextMenu(/Asking.*paused/, 'Abandon…');
    await person.answer('Why is it abandoned?', 'Wrong idea');
    await person.accept(`Abandoned ${id}`, 'Undo');
    await person.row(/Asking.*by hand/);
    const { notes, blockers } = await fixture.mission(id);
    assert.deepEqual([notes, blockers], [['Wrong idea'], []]);
  });

  it('a conflict shows before either mission completes, and git alone updates the tree', async () => {
    const [left, right] = [
      await fixture.start(['a.txt'], { title: 'Left' }),
      await fixture.start(['a.txt'], { title: 'Right' }),
    ];
    await person.row(/Right.*by hand/);
    left.tree.commit({ 'a.txt': 'left\n' });
    right.tree.commit({ 'a.txt': 'right\n' });
    await person.expand(/Left.*\+1 −1/);
    await person.row(`Conflicts with ${right.id}`);

    await fixture.complete(left);
    await fixture.complete(right);
    await person.row(/^Waiting/);
    await person.clickOnRow(/Left.*can merge/, 'Merge');
    await person.notification(`Now in conflict with it: ${right.id}`);
    await person.clickRow('Resolve Conflicts');
    await person.idle();
    assert.ok((await fixture.mission(right.id)).resolving);
    assert.match(right.tree.read('a.txt'), /<<<<<<</);
    await takeIncoming();
    await vscode.workspace.saveAll();
    assert.equal(right.tree.read('a.txt'), 'left\n');
  });

  it('Land All shows progress, stops on Cancel, and finishes when run again', async () => {
    const gate = join(scratchFolder(), 'open');
    fixture.configure({ 'checks.commands': [`until test -e "${gate}"; do sleep 0.1; done`] });
    const [one, two] = [
      await fixture.completed({ 'one.txt': '1' }),
      await fixture.completed({ 'two.txt': '2' }),
    ];
    await person.clickOnRow(/^Ready to Merge 2/, 'Land All');
    await person.accept(/Landing: M\d+: until/, 'Cancel');
    await person.notification(`Not landed: ${one.id} (Cancelled), ${two.id} (Cancelled)`);
    assert.equal(fixture.repo.has('one.txt'), false);

    writeFileSync(gate, '');
    person.start('landAll');
    await person.notification(`Landed ${one.id}, ${two.id}.`);
    assert.ok(fixture.repo.has('one.txt') && fixture.repo.has('two.txt'));

    const { path } = (await fixture.mission(one.id)).worktree;
    await person.clickOnRow(/^Closed/, 'Clean Up Closed Missions…');
    await person.confirm('Remove the worktrees', 'Remove');
    await person.notification('Removed the worktrees');
    assert.equal(existsSync(path), false);
  });

  it('Rebase and Push Branch', async () => {
    const remote = new Folder(scratchFolder());
    remote.git('init', '--bare');
    fixture.repo.git('remote', 'add', 'origin', remote.path);
    const { id, branch, tree } = await fixture.completed({ 'pushed.txt': 'p' });
    fixture.repo.commit({ 'later.txt': 'l' });
    await person.onMission('pushBranch', id);
    await person.accept('Behind the base', 'Rebase');
    await person.contextMenu(new RegExp(`${id} .*can merge`), 'Push Branch');
    await person.notification(`Pushed ${branch} to origin`);
    assert.equal(remote.git('rev-parse', branch), tree.head());
    assert.ok(tree.has('later.txt'));
  });

  it('Add Note, Spawn Reviewer, Open Worktree and Set Base', async () => {
    const { id, tree } = await fixture.completed({ 'noted.txt': 'n' });
    await person.onMission('addNote', id);
    await person.answer('What is the note?', 'Mind the gap');
    await person.onMission('spawnReviewer', id);
    await person.notification(`The worktree of ${id} is ready`);
    await person.idle();
    const { mission, agents } = await fixture.tower.missionDetail(id);
    assert.deepEqual([mission.notes, agents.at(-1).role], [['Mind the gap'], 'reviewer']);

    await person.accept(`The worktree of ${id} is ready`, 'Open Worktree');
    const [, folder, options] = await eventually('the new window', () =>
      editorCommands.find(([command]) => command === 'vscode.openFolder'),
    );
    assert.deepEqual(
      [String(folder), options],
      [String(vscode.Uri.file(tree.path)), { forceNewWindow: true }],
    );

    person.start('setBase');
    await person.answer('Which branch do missions merge into?', 'main');
    await person.notification('Missions merge into main.');
  });

  it('Edit Dependencies does not list a merged mission, and keeps it on record', async () => {
    const merged = (await fixture.must('status', { limit: 100 })).missions.find(
      ({ status }) => status === 'merged',
    );
    const other = await fixture.plan(['other.txt'], { title: 'Other' });
    const id = await fixture.plan(['late.txt'], { deps: [merged.id] });
    await person.onMission('editDependencies', id);
    const list = await person.asked('must merge first');
    assert.deepEqual(
      list.items.map(({ label }) => label),
      [`${other} Other`],
    );
    await person.pick('Other');
    list.accepted.fire();
    await person.idle();
    assert.deepEqual((await fixture.mission(id)).deps, [merged.id, other]);
  });

  it('findings', async () => {
    person.start('newFinding');
    await person.pick('Bug');
    await person.answer('What did you notice?', 'It leaks');
    await eventually('the view to open', () => trees.get('tower.findings').view.visible);
    await person.clickOnRow('F1 It leaks', 'New Mission from Finding…');
    await person.answer('What should be different', 'Stop the leak');
    await person.pick('Survey');
    await person.clickOnRow(/F1 It leaks.*triaged/, 'Set Finding Status…');
    await person.pick('fixed');
    await person.row(/F1.*fixed/);
  });
});
