import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n' };

describe('undo', () => {
  for (const isTornDown of [false, true]) {
    it(`brings back an abandoned mission's commits and files${isTornDown ? ', after teardown and gc' : ''}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const { id, tree } = await fixture.start(['**'], { tasks: ['One'], context: 'Why' });
      const tip = tree.commit({ 'a.txt': 'committed\n' });
      tree.git('rm', 'b.txt');
      tree.write({ 'a.txt': 'edited\n', 'new.txt': 'untracked' });
      const dependant = await fixture.plan(['docs'], { deps: [id] });
      await fixture.abandon(id);
      if (isTornDown) {
        await fixture.must('teardown', { force: true });
        fixture.repo.git('branch', '-D', 'tower/m1-work');
        fixture.repo.git('gc', '--quiet', '--prune=now');
      }

      const { mission } = await fixture.must('undo', { id });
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
        [(await fixture.mission(dependant)).deps, (await fixture.mission(id)).status],
        [['M3'], 'abandoned'],
      );
      assert.deepEqual((await fixture.must('status')).counts, {
        planned: 1,
        active: 1,
        blocked: 0,
        paused: 0,
        completed: 0,
        merged: 0,
        abandoned: 1,
      });
      await failsWith(fixture.call('undo', { id }), 'invalid-transition', /M3/);
    });
  }

  it('brings back both lines of work where HEAD had left the branch', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree } = await fixture.start(['**']);
    tree.commit({ 'a.txt': 'on the branch\n' });
    tree.git('switch', '--detach', 'main');
    tree.commit({ 'b.txt': 'detached\n' });
    await fixture.abandon(id);
    const back = new Folder((await fixture.must('undo', { id })).mission.worktree.path);
    assert.deepEqual([back.read('a.txt'), back.read('b.txt')], ['on the branch\n', 'detached\n']);
  });

  async function merged() {
    const fixture = await TowerFixture.create(FILES);
    const { id } = await fixture.completed({ 'a.txt': 'theirs\n', 'new.txt': 'new' });
    await fixture.must('merge', { id });
    return { fixture, repo: fixture.repo, id };
  }

  it('reverts a merge, and the new mission can land the work again', async () => {
    const { fixture, repo, id } = await merged();
    await fixture.must('teardown');
    const later = repo.commit({ 'later.txt': 'later' });
    repo.write({ 'b.txt': 'mine' });
    const { mission, revertCommit } = await fixture.must('undo', { id });
    assert.deepEqual([repo.head(), fixture.parentsOf(revertCommit)], [revertCommit, [later]]);
    assert.deepEqual([repo.read('a.txt'), repo.has('new.txt'), repo.read('b.txt')], ['a\n', false, 'mine']);

    await fixture.must('complete', { id: mission.id, report: 'Again.' });
    repo.commit({});
    await fixture.must('land');
    assert.deepEqual(
      [repo.read('a.txt'), repo.read('new.txt'), repo.read('later.txt')],
      ['theirs\n', 'new', 'later'],
    );
  });

  for (const isTornDown of [false, true]) {
    it(`brings back what was edited and committed after the merge${isTornDown ? ', after teardown' : ''}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const { id, tree } = await fixture.completed({ 'a.txt': 'landed\n' }, ['**']);
      await fixture.must('merge', { id });
      fixture.repo.commit({ 'short-lived.txt': 'pulled from the base' });
      tree.git('merge', 'main');
      fixture.repo.git('rm', 'short-lived.txt');
      fixture.repo.commit({});
      tree.commit({ 'b.txt': 'committed later\n' });
      tree.write({ 'a.txt': 'landed\nedited later\n', 'new.txt': 'new' });
      if (isTornDown) await fixture.must('teardown', { force: true });
      const back = new Folder((await fixture.must('undo', { id })).mission.worktree.path);
      assert.deepEqual(
        ['a.txt', 'b.txt', 'new.txt'].map((file) => back.read(file)),
        ['landed\nedited later\n', 'committed later\n', 'new'],
      );
      assert.equal(back.has('short-lived.txt'), false);
      assert.equal((await fixture.tower.missionDetail(id)).isUndoable, false);
    });
  }

  it('leaves work by hand to a person, whose place any spawn may take', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id } = await fixture.start(['**']);
    await fixture.abandon(id);
    await fixture.must('undo', { id });
    const roster = async () =>
      (await fixture.must('roster')).roster
        .filter(({ missionId }) => missionId === 'M2')
        .map(({ name, state }) => `${name} ${state}`);
    assert.deepEqual(
      [(await fixture.mission('M2')).owner, await roster()],
      ['worker-m2', ['worker-m2 manual']],
    );
    await fixture.spawn('M2');
    assert.deepEqual(await roster(), ['worker-m2 manual']);
    await failsWith(fixture.call('spawn', { id: 'M2', runtime: 'manual' }), 'invalid-transition');
  });

  it('changes nothing where the revert conflicts, or the checkout is not safe', async () => {
    const { fixture, repo, id } = await merged();
    repo.write({ 'a.txt': 'mine\n' });
    assert.deepEqual(codesOf(await fixture.call('undo', { id })), ['base-dirty']);
    const head = repo.commit({});
    assert.deepEqual(codesOf(await fixture.call('undo', { id })), ['revert-conflict']);
    assert.deepEqual(
      [repo.head(), repo.git('status', '--porcelain'), (await fixture.must('status')).total],
      [head, '', 1],
    );
  });

  it('is only for closed missions', async () => {
    const fixture = await TowerFixture.create();
    await failsWith(fixture.call('undo', { id: await fixture.plan(['src']) }), 'invalid-transition');
  });

  it('brings back work that was reverted by hand, with no second revert', async () => {
    const { fixture, repo, id } = await merged();
    repo.git('revert', '--no-edit', '--mainline=1', 'HEAD');
    const head = repo.head();
    const { mission, revertCommit } = await fixture.must('undo', { id });
    assert.deepEqual([repo.head(), revertCommit], [head, undefined]);
    assert.deepEqual((await fixture.must('diff', { id: mission.id })).files, ['a.txt', 'new.txt']);
  });

  for (const hasReflog of [true, false]) {
    it(`spares the commits of others under a branch that was rebased and fast-forwarded by hand${hasReflog ? '' : ', or refuses'}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const { id, tree, branch } = await fixture.completed({ 'a.txt': 'theirs\n' });
      fixture.repo.commit({ 'mine.txt': 'mine' });
      tree.git('rebase', 'main');
      fixture.repo.git('merge', '--ff-only', branch);
      if (!hasReflog) fixture.repo.git('reflog', 'expire', '--expire=now', 'refs/heads/main');
      assert.equal((await fixture.must('merge', { id })).reconciled, true);
      assert.deepEqual(codesOf(await fixture.call('undo', { id })), hasReflog ? [] : ['revert-conflict']);
      assert.deepEqual(
        [fixture.repo.read('a.txt'), fixture.repo.read('mine.txt')],
        [hasReflog ? 'a\n' : 'theirs\n', 'mine'],
      );
    });
  }

  it('does not stop other missions from landing when its worktree cannot be made', async () => {
    const { fixture, repo, id } = await merged();
    repo.git('branch', 'tower/m2-work');
    await failsWith(fixture.call('undo', { id }), 'git-failed');
    const other = await fixture.completed({ 'b.txt': 'other\n' });
    assert.deepEqual((await fixture.must('land')).landed, [other.id]);
  });
});
