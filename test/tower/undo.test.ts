import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { codesOf, failsWith, Yard } from '../support/tower';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n' };

describe('undo', () => {
  for (const isTornDown of [false, true]) {
    it(`brings back an abandoned mission's commits and files${isTornDown ? ', after teardown and gc' : ''}`, async () => {
      const yard = await Yard.create(FILES);
      const { id, tree } = await yard.start(['**'], { tasks: ['One'], context: 'Why' });
      const tip = tree.commit({ 'a.txt': 'committed\n' });
      tree.git('rm', 'b.txt');
      tree.write({ 'a.txt': 'edited\n', 'new.txt': 'untracked' });
      const dependant = await yard.plan(['docs'], { deps: [id] });
      await yard.abandon(id);
      if (isTornDown) {
        await yard.must('teardown', { force: true });
        yard.repo.git('branch', '-D', 'tower/m1-work');
        yard.repo.git('gc', '--quiet', '--prune=now');
      }

      const { mission } = await yard.must('undo', { id });
      const back = new Folder(mission.worktree.path);
      assert.deepEqual(
        [mission.id, mission.status, mission.context, mission.tasks.length],
        ['M3', 'active', 'Why', 1],
      );
      assert.deepEqual(
        [back.head(), back.git('status', '--porcelain')],
        [tip, ' M a.txt\n D b.txt\n?? new.txt'],
      );
      assert.deepEqual(
        [(await yard.mission(dependant)).deps, (await yard.mission(id)).status],
        [['M3'], 'abandoned'],
      );
      assert.deepEqual((await yard.must('status')).counts, {
        planned: 1,
        active: 1,
        blocked: 0,
        paused: 0,
        completed: 0,
        merged: 0,
        abandoned: 1,
      });
      await failsWith(yard.call('undo', { id }), 'invalid-transition', /M3/);
    });
  }

  it('brings back both lines of work where HEAD had left the branch', async () => {
    const yard = await Yard.create(FILES);
    const { id, tree } = await yard.start(['**']);
    tree.commit({ 'a.txt': 'on the branch\n' });
    tree.git('switch', '--detach', 'main');
    tree.commit({ 'b.txt': 'detached\n' });
    await yard.abandon(id);
    const back = new Folder((await yard.must('undo', { id })).mission.worktree.path);
    assert.deepEqual([back.read('a.txt'), back.read('b.txt')], ['on the branch\n', 'detached\n']);
  });

  async function merged() {
    const yard = await Yard.create(FILES);
    const { id } = await yard.completed({ 'a.txt': 'theirs\n', 'new.txt': 'new' });
    await yard.must('merge', { id });
    return { yard, repo: yard.repo, id };
  }

  it('reverts a merge, and the new mission can land the work again', async () => {
    const { yard, repo, id } = await merged();
    await yard.must('teardown');
    const later = repo.commit({ 'later.txt': 'later' });
    repo.write({ 'b.txt': 'mine' });
    const { mission, revertCommit } = await yard.must('undo', { id });
    assert.deepEqual([repo.head(), yard.parentsOf(revertCommit)], [revertCommit, [later]]);
    assert.deepEqual([repo.read('a.txt'), repo.has('new.txt'), repo.read('b.txt')], ['a\n', false, 'mine']);

    await yard.must('complete', { id: mission.id, report: 'Again.' });
    repo.commit({});
    await yard.must('land');
    assert.deepEqual(
      [repo.read('a.txt'), repo.read('new.txt'), repo.read('later.txt')],
      ['theirs\n', 'new', 'later'],
    );
  });

  it('changes nothing where the revert conflicts, or the checkout is not safe', async () => {
    const { yard, repo, id } = await merged();
    repo.write({ 'a.txt': 'mine\n' });
    assert.deepEqual(codesOf(await yard.call('undo', { id })), ['base-dirty']);
    const head = repo.commit({});
    assert.deepEqual(codesOf(await yard.call('undo', { id })), ['revert-conflict']);
    assert.deepEqual(
      [repo.head(), repo.git('status', '--porcelain'), (await yard.must('status')).total],
      [head, '', 1],
    );
  });

  it('is only for closed missions', async () => {
    const yard = await Yard.create();
    await failsWith(yard.call('undo', { id: await yard.plan(['src']) }), 'invalid-transition');
  });

  it('brings back work that was reverted by hand, with no second revert', async () => {
    const { yard, repo, id } = await merged();
    repo.git('revert', '--no-edit', '--mainline=1', 'HEAD');
    const head = repo.head();
    const { mission, revertCommit } = await yard.must('undo', { id });
    assert.deepEqual([repo.head(), revertCommit], [head, undefined]);
    assert.deepEqual((await yard.must('diff', { id: mission.id })).files, ['a.txt', 'new.txt']);
  });

  for (const hasReflog of [true, false]) {
    it(`spares the commits of others under a branch that was rebased and fast-forwarded by hand${hasReflog ? '' : ', or refuses'}`, async () => {
      const yard = await Yard.create(FILES);
      const { id, tree, branch } = await yard.completed({ 'a.txt': 'theirs\n' });
      yard.repo.commit({ 'mine.txt': 'mine' });
      tree.git('rebase', 'main');
      yard.repo.git('merge', '--ff-only', branch);
      if (!hasReflog) yard.repo.git('reflog', 'expire', '--expire=now', 'refs/heads/main');
      assert.equal((await yard.must('merge', { id })).reconciled, true);
      assert.deepEqual(codesOf(await yard.call('undo', { id })), hasReflog ? [] : ['revert-conflict']);
      assert.deepEqual(
        [yard.repo.read('a.txt'), yard.repo.read('mine.txt')],
        [hasReflog ? 'a\n' : 'theirs\n', 'mine'],
      );
    });
  }

  it('does not stop other missions from landing when its worktree cannot be made', async () => {
    const { yard, repo, id } = await merged();
    repo.git('branch', 'tower/m2-work');
    await failsWith(yard.call('undo', { id }), 'git-failed');
    const other = await yard.completed({ 'b.txt': 'other\n' });
    assert.deepEqual((await yard.must('land')).landed, [other.id]);
  });
});
