import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { failsWith, TowerFixture } from '../support/tower';
import { actions, FILES } from './worktree-cases';

describe('teardown', () => {
  async function abandoned(prepare, config?) {
    const fixture = await TowerFixture.create(FILES, config);
    fixture.repo.write({ '.env': 'KEY=1' });
    const job = await fixture.start(['**']);
    await prepare(job.tree, fixture);
    await fixture.abandon(job.id);
    return {
      fixture,
      ...job,
      rescued: (path) => fixture.repo.git('show', `refs/tower/rescue/${job.id}:${path}`),
    };
  }

  it('leaves open and excluded missions alone, and a dry run changes nothing', async () => {
    const { fixture, id, tree } = await abandoned(() => undefined);
    const open = await fixture.start(['lib']);
    assert.deepEqual(actions(await fixture.must('teardown', { dryRun: true })), ['would-remove']);
    assert.deepEqual(actions(await fixture.must('teardown', { force: true, exclude: [id] })), ['kept']);
    await failsWith(fixture.call('teardown', { exclude: ['M99'] }), 'mission-not-found');
    assert.ok(existsSync(tree.path));
    assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    assert.deepEqual([existsSync(tree.path), existsSync(open.tree.path)], [false, true]);
  });

  it('keeps uncommitted files unless forced, and then rescues them', async () => {
    const { fixture, tree, rescued } = await abandoned((files) =>
      files.write({ 'src/a.txt': 'edited', 'new.txt': 'new' }),
    );
    assert.deepEqual(actions(await fixture.must('teardown')), ['kept']);
    assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    fixture.repo.git('gc', '--quiet', '--prune=now');
    assert.deepEqual(
      [existsSync(tree.path), rescued('src/a.txt'), rescued('new.txt')],
      [false, 'edited', 'new'],
    );
  });

  it('rescues commits on a detached HEAD', async () => {
    let commit;
    const { fixture, id } = await abandoned((tree) => {
      tree.git('switch', '--detach');
      commit = tree.commit({ 'detached.txt': 'x' });
    });
    assert.deepEqual(actions(await fixture.must('teardown')), ['removed']);
    fixture.repo.git('merge-base', '--is-ancestor', commit, `refs/tower/rescue/${id}`);
    assert.equal(fixture.repo.git('worktree', 'list').split('\n').length, 1);
  });

  it('lists ignored files, and counts an edited copy as dirty', async () => {
    const { fixture, tree, rescued } = await abandoned((files) => files.write({ 'node_modules/x': 'x' }), {
      'worktrees.copy': ['.env'],
    });
    const [decision] = (await fixture.must('teardown', { dryRun: true })).decisions;
    assert.deepEqual([decision.action, decision.ignored], ['would-remove', ['.env', 'node_modules/']]);
    tree.write({ '.env': 'KEY=edited' });
    assert.match((await fixture.must('teardown')).decisions[0].reason, /Uncommitted: \.env/);
    await fixture.must('teardown', { force: true });
    assert.equal(rescued('.env'), 'KEY=edited');
  });

  for (const flag of ['--skip-worktree', '--assume-unchanged']) {
    it(`sees an edit that ${flag} hides`, async () => {
      const { fixture, rescued } = await abandoned((tree) => {
        tree.git('update-index', flag, 'src/a.txt');
        tree.write({ 'src/a.txt': 'hidden' });
      });
      assert.deepEqual(actions(await fixture.must('teardown')), ['kept']);
      await fixture.must('teardown', { force: true });
      assert.equal(rescued('src/a.txt'), 'hidden');
    });
  }

  it('removes a link and not its target', async () => {
    const outside = new Folder(scratchFolder());
    outside.write({ 'keep.txt': 'keep' });
    const { fixture } = await abandoned((tree) =>
      symlinkSync(outside.path, join(tree.path, 'node_modules'), 'junction'),
    );
    assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    assert.equal(outside.read('keep.txt'), 'keep');
  });

  it('keeps a nested repository and a locked worktree, even when forced', async () => {
    const { fixture, tree } = await abandoned((files) => files.git('init', 'nested'));
    assert.match(
      (await fixture.must('teardown', { force: true })).decisions[0].reason,
      /repository of its own/,
    );
    rmSync(join(tree.path, 'nested'), { recursive: true });
    fixture.repo.git('worktree', 'lock', tree.path);
    assert.match((await fixture.must('teardown', { force: true })).decisions[0].reason, /locked/);
  });

  it('deletes a branch only when all of it was merged', async () => {
    const fixture = await TowerFixture.create(FILES);
    const [spent, continued] = [
      await fixture.completed({ 'one.txt': '1' }),
      await fixture.completed({ 'two.txt': '2' }),
    ];
    await fixture.must('land');
    continued.tree.commit({ 'two.txt': 'after the merge' });
    await fixture.must('teardown');
    assert.equal(
      fixture.repo.git('branch', '--list', '--format=%(refname:short)', 'tower/*'),
      continued.branch,
    );
    assert.deepEqual(readdirSync(dirname(spent.tree.path)), []);
  });
});
