import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { Editor, photographFailure } from '../support/editor';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe("the tree's commands", () => {
  const spy = scratchFolder();
  const gitCalls = () => readFileSync(join(spy, 'calls'), 'utf8');
  let fixture: TowerFixture;
  let editor: Editor;

  before(async () => {
    const git = `#!/bin/sh\necho "$@" >> "${spy}/calls"\nexec "${which.sync('git')}" "$@"\n`;
    writeFileSync(join(spy, 'git'), git, { mode: 0o755 });
    fixture = await TowerFixture.create({
      'package.json': '{"scripts":{"test":"exit 0"}}',
      'package-lock.json': 'torn',
      'a.txt': 'a\n',
    });
    editor = await Editor.start({
      folder: fixture.repo.path,
      settings: { 'tower.spawn.runtime': 'manual' },
      env: { PATH: spy + delimiter + process.env.PATH },
    });
    await editor.showTower();
    await editor.sideBar.getByRole('button', { name: 'New Mission', exact: true }).waitFor();
  });
  afterEach(async function () {
    await photographFailure(editor, this.currentTest);
    fixture.configure({});
    for (const { id, status } of (await fixture.must('status')).missions) {
      if (status !== 'merged' && status !== 'abandoned') await fixture.abandon(id);
    }
    await editor.clearNotifications();
  });
  after(() => editor?.stop());

  const worktreeOf = async (id: string) => new Folder((await fixture.mission(id)).worktree.path);

  it('first use offers set-up and checks; a failed set-up is retried for the same worker', async () => {
    await editor.page
      .locator('.activitybar')
      .getByRole('tab', { name: /^Explorer/ })
      .click();
    await editor.contextMenu(editor.row('a.txt'), 'New Mission for These Files…');
    await editor.answer('What should be different', 'Set up');
    await editor.pick(/Use This Scope.*1 file/);
    await editor.answer('Anything else', '');

    fixture.configure({ 'spawn.runtime': 'dsh' });
    await editor.onMission('Spawn Worker With…', 'M1');
    await editor.pick('By Hand');
    await editor.asked('Set-up and Checks');
    await editor.quickInput.getByText('2 Selected').waitFor();
    assert.deepEqual(await editor.choices.locator('.label-name').allInnerTexts(), ['npm ci', 'npm run test']);
    await editor.input.press('Enter');
    await editor.row(/M1.*Set-up failed/).waitFor();
    await editor.panel
      .getByText(/^npm\s(error|ERR)/)
      .first()
      .waitFor();
    assert.deepEqual((await fixture.tower.config())['checks.commands'], ['npm run test']);
    assert.deepEqual((await fixture.must('roster')).roster, []);

    fixture.configure({ 'worktrees.setup': ['echo prepared'], 'spawn.runtime': 'dsh' });
    await editor.clickRow('Retry Set-up');
    await editor.row(/M1.*by hand/).waitFor();
    await editor.panel.getByText(/^prepared$/).waitFor();
    await editor.command('View: Toggle Panel Visibility');
  });

  it('work by hand: tasks, commit, discard, complete, checks, merge and undo', async () => {
    fixture.configure({ 'checks.commands': ['echo checked'] });
    const { id, tree } = await fixture.start(['a.txt'], { title: 'By hand', tasks: ['Needless'] });
    await editor.onMission('Add Task…', id);
    await editor.answer('What is the task?', 'Edit a');
    await editor.expand(/By hand.*0\/2/);
    await editor.expand(/^Tasks/);
    await editor.clickOnRow('Needless', 'Drop Task');
    await editor.row(/Needless.*dropped/).waitFor();
    await editor.clickOnRow('Edit a', 'Mark Task Done');
    await editor.row(/By hand.*1\/1/).waitFor();

    tree.write({ 'a.txt': 'edited\n', 'stray.txt': 'oops\n' });
    await editor.clickOnRow('By hand', 'Commit…');
    await editor.answer('Commit message', 'Edit a');
    await editor.accept('Outside the scope: stray.txt', 'Discard Changes');
    await editor.confirm('Discard');
    await eventually('the discard', () => !tree.has('stray.txt'));
    await editor.clickOnRow('By hand', 'Commit…');
    await editor.asked('Commit message');
    assert.equal(await editor.input.inputValue(), 'Edit a');
    await editor.input.press('Enter');
    await editor.clickOnRow(/By hand.*\+1 −1/, 'Mark Complete…');
    await editor.answer('What was done', 'Edited.');

    await editor.clickOnRow(/By hand.*can land/, 'Preflight');
    await editor.accept('Checks have not run', 'Run Checks');
    await editor.clickOnRow(/By hand.*can merge/, 'Merge');
    await editor.notification(`Merged ${id}`).waitFor();
    assert.equal(fixture.repo.read('a.txt'), 'edited\n');
    await editor.accept(`Merged ${id}`, 'Undo');
    await editor.notification(`Undid ${id}`).waitFor();
    assert.equal(fixture.repo.read('a.txt'), 'a\n');
  });

  it('scope requests, blockers, pause, notes, and abandon with its undo', async () => {
    const { id, worker } = await fixture.start(['a.txt'], { title: 'Asking' });
    await fixture.must('mission', { scope: ['docs'] }, worker);
    await editor.clickRow(/^Grant Scope/);
    await eventually('the grant', async () => (await fixture.mission(id)).scope.includes('docs'));
    await editor.onMission('Edit Scope…', id);
    await editor.pick(/^a\.txt/);
    await editor.pick(/Use This Scope.*0 files/);
    await eventually('the new scope', async () => (await fixture.mission(id)).scope.join() === 'docs');

    await fixture.must('mission', { blocker: 'Which colour?' }, worker);
    await editor.row('Which colour?').waitFor();
    await editor.clickRow(/^Resume/);
    await editor.contextMenu(editor.row(/Asking.*by hand/), 'Pause');
    await editor.contextMenu(editor.row(/Asking.*paused/), 'Abandon…');
    await editor.answer('Why is it abandoned?', 'Wrong idea');
    await editor.accept(`Abandoned ${id}`, 'Undo');
    await editor.row(/Asking.*Has no worker/).waitFor();
    const { notes, blockers } = await fixture.mission(id);
    assert.deepEqual([notes, blockers], [['Wrong idea'], []]);
  });

  it('a conflict shows before either mission completes, and git alone updates the tree', async () => {
    const [left, right] = [
      await fixture.start(['a.txt'], { title: 'Left' }),
      await fixture.start(['a.txt'], { title: 'Right' }),
    ];
    left.tree.commit({ 'a.txt': 'left\n' });
    right.tree.commit({ 'a.txt': 'right\n' });
    await editor.expand(/Left.*\+1 −1/);
    await editor.row(`Conflicts with ${right.id}`).waitFor();

    await fixture.complete(left);
    await fixture.complete(right);
    await editor.row(/^Waiting/).waitFor();
    await editor.clickOnRow(/Left.*can merge/, 'Merge');
    await editor.notification(`Now in conflict with it: ${right.id}`).waitFor();
    await editor.clickRow('Resolve Conflicts');
    await eventually('the conflict in the worktree', async () => (await fixture.mission(right.id)).resolving);
    assert.match(right.tree.read('a.txt'), /<<<<<<</);
  });

  it('Land All shows progress, stops on Cancel, and finishes when run again', async () => {
    const gate = join(scratchFolder(), 'open');
    fixture.configure({ 'checks.commands': [`until test -e "${gate}"; do sleep 0.1; done`] });
    const [one, two] = [
      await fixture.completed({ 'one.txt': '1' }),
      await fixture.completed({ 'two.txt': '2' }),
    ];
    await editor.clickOnRow(/^Ready to Merge2/, 'Land All');
    await editor.accept(`Landing: ${one.id}: until`, 'Cancel');
    await editor.notification(`Not landed: ${one.id} (Cancelled), ${two.id} (Cancelled)`).waitFor();
    assert.equal(fixture.repo.has('one.txt'), false);

    writeFileSync(gate, '');
    await editor.command('Tower: Land All');
    await editor.notification(`Landed ${one.id}, ${two.id}.`).waitFor();
    assert.ok(fixture.repo.has('one.txt') && fixture.repo.has('two.txt'));

    const { path } = await worktreeOf(one.id);
    await editor.clickOnRow(/^Closed/, 'Clean Up');
    await editor.confirm('Remove');
    await editor.notification('Removed the worktrees').waitFor();
    assert.equal(existsSync(path), false);
  });

  it('Rebase and Push Branch', async () => {
    const remote = new Folder(scratchFolder());
    remote.git('init', '--bare');
    fixture.repo.git('remote', 'add', 'origin', remote.path);
    const { id, branch, tree } = await fixture.completed({ 'pushed.txt': 'p' });
    fixture.repo.commit({ 'later.txt': 'l' });
    await editor.onMission('Push Branch', id);
    await editor.accept('Behind the base', 'Rebase');
    await editor.contextMenu(editor.row(new RegExp(`${id} .*can merge`)), 'Push Branch');
    await editor.notification(`Pushed ${branch} to origin`).waitFor();
    assert.equal(remote.git('rev-parse', branch), tree.head());
    assert.ok(tree.has('later.txt'));
  });

  it('Add Note, Spawn Reviewer, Open Worktree and Set Base', async () => {
    const { id, tree } = await fixture.completed({ 'noted.txt': 'n' });
    await editor.onMission('Add Note…', id);
    await editor.answer('What is the note?', 'Mind the gap');
    await editor.onMission('Spawn Reviewer', id);
    await editor.notification(`The worktree of ${id} is ready`).waitFor();
    const { mission, agents } = await fixture.tower.missionDetail(id);
    assert.deepEqual([mission.notes, agents.at(-1).role], [['Mind the gap'], 'reviewer']);

    const opening = editor.page.waitForEvent('popup');
    await editor.accept(`The worktree of ${id} is ready`, 'Open Worktree');
    const window = await opening;
    assert.equal(new URL(window.url()).searchParams.get('folder'), tree.path);
    await window.close();

    await editor.command('Tower: Set Base Branch…');
    await editor.answer('Which branch do missions merge into?', 'main');
    await editor.notification('Missions merge into main.').waitFor();
  });

  it('findings and the inbox', async () => {
    await editor.command('Tower: New Finding…');
    await editor.pick('Bug');
    await editor.answer('What did you notice?', 'It leaks');
    await editor.clickOnRow('F1 It leaks', 'New Mission from Finding…');
    await editor.answer('What should be different', 'Stop the leak');
    await editor.pick('Survey');
    await editor.clickOnRow(/F1 It leaks.*triaged/, 'Set Finding Status…');
    await editor.pick('fixed');
    await editor.row(/F1.*fixed/).waitFor();

    await fixture.must('inbox', { limit: 1000 });
    await fixture.must('send', { to: 'tower', subject: 'Look here', body: 'The whole story' });
    await editor.sideBar.getByText('Inbox (1)').click();
    await editor.clickRow('Look here');
    await editor.page
      .locator('.editor-instance')
      .getByText(/The\swhole\sstory/)
      .waitFor();
    await editor.command('Tower: Mark Inbox Read');
    await editor.sideBar.getByText('No unread messages.').waitFor();
    for (const view of ['Inbox', 'Findings']) {
      await editor.sideBar.getByRole('button', { name: `${view} Section` }).click();
    }
  });

  it('HTML, Markdown links and command links are inert in rows, tooltips and notifications', async () => {
    const bait = '<b>x</b> [go](command:workbench.action.quit) $(zap)';
    const { id, worker } = await fixture.start(['a.txt'], { title: bait, context: bait, tasks: [bait] });
    await fixture.must('mission', { blocker: bait }, worker);
    const assertInert = async (place) => {
      await place.waitFor();
      assert.ok((await place.textContent()).replaceAll('\u200b', '').includes(bait));
      assert.equal(await place.locator('a[href*="quit"], a[data-href*="quit"], b, .codicon-zap').count(), 0);
    };
    const row = editor.row(new RegExp(`${id} .*Blocked`));
    await assertInert(row);
    const tooltip = editor.page.locator('.monaco-hover').filter({ hasText: 'command:' });
    await editor.hoverUntil(row.locator('.label-name'), tooltip);
    await assertInert(tooltip);
    await editor.command('Tower: Preflight');
    await assertInert(editor.choices.first());
    await editor.pick(id);
    await assertInert(editor.notification('Blocked'));
  });

  it('starts no git process while nothing changes', async () => {
    await fixture.completed({ 'idle.txt': 'i' }, undefined, { title: 'Idle' });
    await editor.row(/Idle.*can merge/).waitFor();
    await editor.expand('Idle');
    await editor.expand(/^Changes/);
    // A look that was due may still come. A tree that asks git by the clock, or for a row, is never quiet.
    await eventually('a quiet spell', async () => {
      const before = gitCalls();
      await editor.row('Idle').locator('.monaco-tl-twistie').click();
      await editor.row('idle.txt').waitFor({ state: 'detached' });
      await editor.expand('Idle');
      await editor.row('idle.txt').hover();
      await sleep(3000);
      return gitCalls() === before;
    });
  });

  it('a wrong configuration, a corrupt state and a dead lock each have their way out', async () => {
    fixture.configure({ 'checks.comands': [] });
    await editor.clickRow('Open Configuration');
    await editor.page.locator('.editor-instance .squiggly-warning').waitFor({ state: 'attached' });
    fixture.configure({});

    const id = await fixture.plan(['a.txt'], { title: 'Survivor' });
    await fixture.must('mission', { missionId: id, note: 'So that the last good copy has it.' });
    fixture.stateDir.write({ 'state.json': '{ torn' });
    await editor.clickRow('Recover State…');
    await editor.pick('Restore the Last Good Copy');
    await editor.row('Survivor').waitFor();

    fixture.stateDir.write({
      'state.lock': JSON.stringify({ pid: 2 ** 22 + 1, host: hostname(), token: 'dead' }),
    });
    await editor.command('Tower: Doctor');
    await editor.accept('state.lock is held by', 'Repair');
    await eventually('the repair', () => !fixture.stateDir.has('state.lock'));
  });
});
