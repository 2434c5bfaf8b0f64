import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { failsWith, Yard } from '../support/tower';
import { actions, FILES } from './worktree-cases';

describe('teardown', () => {
  async function abandoned(prepare, config?) {
    const yard = await Yard.create(FILES, config);
    yard.repo.write({ '.env': 'KEY=1' });
    const job = await yard.start(['**']);
    await prepare(job.tree, yard);
    await yard.abandon(job.id);
    return {
      yard,
      ...job,
      rescued: (path) => yard.repo.git('show', `refs/tower/rescue/${job.id}:${path}`),
    };
  }

  it('leaves open and excluded missions alone, and a dry run changes nothing', async () => {
    const { yard, id, tree } = await abandoned(() => undefined);
    const open = await yard.start(['lib']);
    assert.deepEqual(actions(await yard.must('teardown', { dryRun: true })), ['would-remove']);
    assert.deepEqual(actions(await yard.must('teardown', { force: true, exclude: [id] })), ['kept']);
    await failsWith(yard.call('teardown', { exclude: ['M99'] }), 'mission-not-found');
    assert.ok(existsSync(tree.path));
    assert.deepEqual(actions(await yard.must('teardown', { force: true })), ['removed']);
    assert.deepEqual([existsSync(tree.path), existsSync(open.tree.path)], [false, true]);
  });

  it('keeps uncommitted files unless forced, and then rescues them', async () => {
    const { yard, tree, rescued } = await abandoned((files) =>
      files.write({ 'src/a.txt': 'edited', 'new.txt': 'new' }),
    );
    assert.deepEqual(actions(await yard.must('teardown')), ['kept']);
    assert.deepEqual(actions(await yard.must('teardown', { force: true })), ['removed']);
    yard.repo.git('gc', '--quiet', '--prune=now');
    assert.deepEqual(
      [existsSync(tree.path), rescued('src/a.txt'), rescued('new.txt')],
      [false, 'edited', 'new'],
    );
  });

  it('rescues commits on a detached HEAD', async () => {
    let commit;
    const { yard, id } = await abandoned((tree) => {
      tree.git('switch', '--detach');
      commit = tree.commit({ 'detached.txt': 'x' });
    });
    assert.deepEqual(actions(await yard.must('teardown')), ['removed']);
    yard.repo.git('merge-base', '--is-ancestor', commit, `refs/tower/rescue/${id}`);
    assert.equal(yard.repo.git('worktree', 'list').split('\n').length, 1);
  });

  it('lists ignored files, and counts an edited copy as dirty', async () => {
    const { yard, tree, rescued } = await abandoned((files) => files.write({ 'node_modules/x': 'x' }), {
      'worktrees.copy': ['.env'],
    });
    const [decision] = (await yard.must('teardown', { dryRun: true })).decisions;
    assert.deepEqual([decision.action, decision.ignored], ['would-remove', ['.env', 'node_modules/']]);
    tree.write({ '.env': 'KEY=edited' });
    assert.match((await yard.must('teardown')).decisions[0].reason, /Uncommitted: \.env/);
    await yard.must('teardown', { force: true });
    assert.equal(rescued('.env'), 'KEY=edited');
  });

  for (const flag of ['--skip-worktree', '--assume-unchanged']) {
    it(`sees an edit that ${flag} hides`, async () => {
      const { yard, rescued } = await abandoned((tree) => {
        tree.git('update-index', flag, 'src/a.txt');
        tree.write({ 'src/a.txt': 'hidden' });
      });
      assert.deepEqual(actions(await yard.must('teardown')), ['kept']);
      await yard.must('teardown', { force: true });
      assert.equal(rescued('src/a.txt'), 'hidden');
    });
  }

  it('removes a link and not its target', async () => {
    const outside = new Folder(scratchFolder());
    outside.write({ 'keep.txt': 'keep' });
    const { yard } = await abandoned((tree) =>
      symlinkSync(outside.path, join(tree.path, 'node_modules'), 'junction'),
    );
    assert.deepEqual(actions(await yard.must('teardown', { force: true })), ['removed']);
    assert.equal(outside.read('keep.txt'), 'keep');
  });

  it('keeps a nested repository and a locked worktree, even when forced', async () => {
    const { yard, tree } = await abandoned((files) => files.git('init', 'nested'));
    assert.match((await yard.must('teardown', { force: true })).decisions[0].reason, /repository of its own/);
    rmSync(join(tree.path, 'nested'), { recursive: true });
    yard.repo.git('worktree', 'lock', tree.path);
    assert.match((await yard.must('teardown', { force: true })).decisions[0].reason, /locked/);
  });

  it('deletes a branch only when all of it was merged', async () => {
    const yard = await Yard.create(FILES);
    const [spent, continued] = [
      await yard.completed({ 'one.txt': '1' }),
      await yard.completed({ 'two.txt': '2' }),
    ];
    await yard.must('land');
    continued.tree.commit({ 'two.txt': 'after the merge' });
    await yard.must('teardown');
    assert.equal(yard.repo.git('branch', '--list', '--format=%(refname:short)', 'tower/*'), continued.branch);
    assert.deepEqual(readdirSync(dirname(spent.tree.path)), []);
  });
});
