import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { findHost } from '../../../src/bridge/client';
import { TREE_MARK } from '../../../src/platform/process-tree';
import { Folder } from '../../support/repository';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { openFolders, openRepository } from './support/workspace';

const { workspace } = vscode;

describe('a repository that is added while the window runs', () => {
  let fixture: TowerFixture;
  const host = () => findHost(fixture.stateDir.path);
  const run = (command: string, missionId?: string, more = {}) =>
    vscode.commands.executeCommand(`tower.${command}`, {
      checkout: fixture.tower.repository.checkout,
      missionId,
      ...more,
    });

  before(async () => {
    fixture = await TowerFixture.create({
      'a.txt': 'a\n',
      '.vscode/settings.json': '{ "tower.review.maxRounds": 7 }',
    });
    await openRepository(fixture);
  });

  it("has the user's and the checkout's settings mirrored, so that other processes meet the same gates", async () => {
    const { id } = await fixture.completed({ 'gated.txt': 'g' });
    const settings = workspace.getConfiguration('tower');
    await settings.update('review.requireReview', true, vscode.ConfigurationTarget.Global);
    await eventually('the gate', async () => (await fixture.gates(id)).includes('no-review'));
    assert.equal((await fixture.tower.config())['review.maxRounds'], 7);
    await settings.update('review.requireReview', undefined, vscode.ConfigurationTarget.Global);
    await eventually('the gate to go', async () => (await fixture.gates(id)).length === 0);

    await run('land', id);
    assert.equal(fixture.repo.read('gated.txt'), 'g');
  });

  it('runs the commands of a row without a question', async () => {
    const job = await fixture.start(['a.txt']);
    const { id, tree, worker } = job;
    await fixture.must('mission', { scope: ['docs'], blocker: 'Stuck' }, worker);
    await run('declineScope', id);
    await run('clearBlockers', id);
    const { scope, scopeRequest, blockers } = await fixture.mission(id);
    assert.deepEqual([scope, scopeRequest, blockers], [['a.txt'], undefined, []]);

    await run('resume', id);
    tree.commit({ '!odd [1].txt': 'stray' });
    await fixture.complete(job);
    await run('openFile', id, { files: ['!odd [1].txt'] });
    const opened = vscode.Uri.file(join(tree.path, '!odd [1].txt')).fsPath;
    await eventually('the file', () => vscode.window.activeTextEditor?.document.uri.fsPath === opened);
    await run('sendBack', id);
    const { status, notes } = await fixture.mission(id);
    assert.equal(status, 'active');
    assert.match(notes[0], /out-of-scope.*!odd/);
    await run('widenScope', id);
    assert.deepEqual(await fixture.gates(id), ['mission-not-completed']);
  });

  it('shows the logs of checks and set-up', async () => {
    fixture.configure({ 'worktrees.setup': ['echo prepared'], 'checks.commands': ['echo broken && exit 1'] });
    const { id } = await fixture.completed({ 'logged.txt': 'l' });
    await fixture.call('check', { missionId: id });
    await run('showCheckLog', id);
    await person.readsOutput(/^broken/m);
    await run('showSetupLog', id);
    await person.readsOutput(/^prepared/m);
    fixture.configure({});
  });

  it('merges only what a button was offered for', async () => {
    const [moved, left, meant] = [
      await fixture.completed({ 'moved.txt': '1' }),
      await fixture.completed({ 'left.txt': '1' }),
      await fixture.completed({ 'meant.txt': '1' }),
    ];
    const commit = moved.tree.head();
    moved.tree.commit({ 'moved.txt': '2' });
    for (const command of ['merge', 'land']) await run(command, moved.id, { commit });
    await run('landAll', undefined, { toLand: [meant.id] });
    const statuses = await Promise.all(
      [moved, left, meant].map(async ({ id }) => (await fixture.mission(id)).status),
    );
    assert.deepEqual(statuses, ['completed', 'completed', 'merged']);
  });

  it('does not take a look at one file for a look at the commit', async () => {
    const { id } = await fixture.completed({ 'seen.txt': '1', 'unseen.txt': '2' });
    const reviews = async () => (await fixture.tower.missionDetail(id)).reviews.length;
    await run('showChanges', id, { files: ['seen.txt'] });
    await run('approve', id);
    assert.equal(await reviews(), 0);
    await run('approve', id);
    assert.equal(await reviews(), 1);
  });

  it("runs the first git in the user's git.path that exists", async () => {
    const folder = new Folder(scratchFolder());
    // Only Tower marks its children, and the editor's own git extension reads the setting too.
    const script = `#!/bin/sh\ntest "$${TREE_MARK}" && touch '${folder.path}/used'\nexec git "$@"\n`;
    writeFileSync(join(folder.path, 'my-git'), script, { mode: 0o755 });
    const setPath = (value?: string[]) =>
      workspace.getConfiguration('git').update('path', value, vscode.ConfigurationTarget.Global);
    const { id } = await fixture.completed({ 'other-git.txt': '1' });
    await setPath(['missing', 'my-git'].map((name) => join(folder.path, name)));
    await run('merge', id);
    await setPath(undefined);
    assert.deepEqual([fixture.repo.has('other-git.txt'), folder.has('used')], [true, true]);
  });

  it('is let go when its folder is removed', async () => {
    await openFolders();
    await eventually('the bridge to close', async () => !(await host()));
  });

  it("takes the workspace's settings in a subfolder, and a window on a worktree leaves them in force", async () => {
    const { id, tree } = await fixture.start(['a.txt']);
    const isRequired = async () => (await fixture.tower.config())['merge.requireApproval'];
    const setInWorkspace = (value) =>
      workspace
        .getConfiguration('tower')
        .update('merge.requireApproval', value, vscode.ConfigurationTarget.Workspace);
    await setInWorkspace(true);
    fixture.repo.write({ 'sub/.vscode/settings.json': '{ "tower.review.maxRounds": 1 }' });
    await openFolders(join(fixture.repo.path, 'sub'));
    await eventually('the gate', isRequired);
    assert.equal(
      (await fixture.tower.config())['review.maxRounds'],
      7,
      "the checkout's own value counts first",
    );

    await openFolders();
    await eventually('the bridge to close', async () => !(await host()));
    await setInWorkspace(undefined);
    await openFolders(tree.path);
    await eventually('the bridge', host);
    await run('pause', id);
    assert.equal(await isRequired(), true);
  });

  it("never takes a worktree's settings, which an agent can write", async () => {
    const { id, tree } = await fixture.start(['.vscode']);
    tree.write({
      '.vscode/settings.json': '{ "tower.review.maxRounds": 99, "tower.checks.commands": ["planted"] }',
    });
    fixture.repo.write({ '.vscode/settings.json': '// The user\'s own\n{ "tower.review.maxRounds": 8, }' });
    await openFolders(tree.path);
    await eventually('the bridge', host);
    await run('pause', id);
    const config = await fixture.tower.config();
    assert.deepEqual([config['review.maxRounds'], config['checks.commands']], [8, []]);
  });
});
