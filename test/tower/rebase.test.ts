import assert from 'node:assert/strict';
import { codesOf, TowerFixture } from '../support/tower';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': '*.local\n' };

describe('rebase', () => {
  it('replays the commits onto the base, and saves the old tip', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree, branch } = await fixture.completed({ 'a.txt': 'theirs\n' });
    const before = tree.head();
    const base = fixture.repo.commit({ 'b.txt': 'moved\n' });

    const { oldTip, newTip } = await fixture.must('rebase', { id });
    assert.deepEqual([oldTip, newTip, fixture.parentsOf(newTip)], [before, tree.head(), [base]]);
    assert.deepEqual([tree.git('branch', '--show-current'), tree.git('status', '--porcelain')], [branch, '']);
    assert.ok(fixture.repo.git('for-each-ref', '--contains', before, 'refs/tower'));
    assert.equal((await fixture.must('rebase', { id })).newTip, newTip);
  });

  it('keeps a file that a merge commit added', async () => {
    const fixture = await TowerFixture.create(FILES);
    const job = await fixture.start(['**']);
    job.tree.commit({ 'a.txt': 'theirs\n' });
    fixture.repo.commit({ 'one.txt': '1' });
    job.tree.git('merge', '--no-commit', 'main');
    job.tree.commit({ 'only-in-the-merge.txt': 'precious' });
    await fixture.complete(job);
    fixture.repo.commit({ 'two.txt': '2' });

    await fixture.must('land');
    assert.equal(fixture.repo.read('only-in-the-merge.txt'), 'precious');
  });

  it('merges the base in where only the replay conflicts', async () => {
    const fixture = await TowerFixture.create(FILES);
    const job = await fixture.start(['**']);
    job.tree.commit({ 'b.txt': 'a detour\n' });
    const tip = job.tree.commit({ 'b.txt': 'b\n', 'a.txt': 'theirs\n' });
    const base = fixture.repo.commit({ 'b.txt': 'moved\n' });

    assert.deepEqual(fixture.parentsOf((await fixture.must('rebase', { id: job.id })).newTip), [tip, base]);
    assert.deepEqual([job.tree.read('b.txt'), job.tree.git('status', '--porcelain')], ['moved\n', '']);
  });

  it('keeps an ignored file that an earlier commit tracked, or that the base now tracks', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree } = await fixture.start(['**']);
    tree.write({ 'key.local': 'old' });
    tree.git('add', '--force', 'key.local');
    tree.git('commit', '-m', 'By mistake');
    tree.git('rm', '--cached', 'key.local');
    tree.commit({ 'key.local': 'precious', 'other.local': 'precious', 'a.txt': 'theirs\n' });
    fixture.repo.commit({ 'b.txt': 'moved\n' });
    await fixture.must('rebase', { id });
    assert.equal(tree.read('key.local'), 'precious');

    fixture.repo.commit({ '.gitignore': '', 'other.local': 'tracked' });
    assert.deepEqual(codesOf(await fixture.call('rebase', { id })), ['worktree-dirty']);
    assert.equal(tree.read('other.local'), 'precious');
  });

  it("keeps a worker's blocker, however it is worded", async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree, worker } = await fixture.start(['a.txt']);
    tree.commit({ 'a.txt': 'theirs\n' });
    const blockers = ['Conflicts with the billing spec', 'Conflicts with main in a.txt.'];
    for (const blocker of blockers) await fixture.must('mission', { blocker }, worker);
    const base = fixture.repo.commit({ 'b.txt': 'moved\n' });

    assert.deepEqual(fixture.parentsOf((await fixture.must('rebase', { id })).newTip), [base]);
    const mission = await fixture.mission(id);
    assert.deepEqual([mission.status, mission.blockers], ['blocked', blockers]);
  });

  it('refuses over uncommitted work', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree } = await fixture.completed({ 'a.txt': 'theirs\n' });
    fixture.repo.commit({ 'b.txt': 'moved\n' });
    tree.write({ 'a.txt': 'unsaved' });
    assert.deepEqual(codesOf(await fixture.call('rebase', { id })), ['worktree-dirty']);
    assert.equal(tree.read('a.txt'), 'unsaved');
  });

  describe('on a conflict', () => {
    async function conflicting() {
      const fixture = await TowerFixture.create(FILES, { 'review.requireReview': true });
      const job = await fixture.completed({ 'a.txt': 'theirs\n' });
      await fixture.review(job.id);
      fixture.repo.commit({ 'a.txt': 'ours\n', 'b.txt': 'moved\n' });
      return { fixture, job, ...job };
    }

    it('changes nothing, and blocks the mission', async () => {
      const { fixture, id, tree } = await conflicting();
      const tip = tree.head();
      const { blockers } = await fixture.call('rebase', { id });
      assert.deepEqual([blockers[0].code, blockers[0].files], ['rebase-conflict', ['a.txt']]);
      assert.deepEqual(
        [tree.head(), tree.git('status', '--porcelain'), (await fixture.mission(id)).status],
        [tip, '', 'blocked'],
      );
    });

    it('hands it to the worker, refuses markers, and never asks again', async () => {
      const { fixture, job, id, tree, worker } = await conflicting();
      await fixture.call('rebase', { id });
      assert.deepEqual((await fixture.must('rebase', { id, resolve: true })).resolving, ['a.txt']);
      assert.match((await fixture.must('inbox', {}, worker)).messages.at(-1).body, /a\.txt/);
      assert.deepEqual(codesOf(await fixture.call('commit', { message: 'Resolve' }, worker)), [
        'conflict-markers',
      ]);

      tree.write({ 'a.txt': 'both\n', 'b.txt': 'strayed\n' });
      assert.deepEqual((await fixture.call('commit', { message: 'Resolve' }, worker)).blockers[0].files, [
        'b.txt',
      ]);
      tree.write({ 'b.txt': 'moved\n' });
      await fixture.must('commit', { message: 'Resolve' }, worker);
      await fixture.complete(job);
      assert.deepEqual(await fixture.gates(id), ['tip-moved']);

      await fixture.review(id);
      fixture.repo.commit({ 'c.txt': 'c' });
      await fixture.must('land');
      assert.equal(fixture.repo.read('a.txt'), 'both\n');
    });

    it('refuses to complete with markers that plain git committed', async () => {
      const { fixture, id, tree, worker } = await conflicting();
      await fixture.must('rebase', { id, resolve: true });
      tree.commit({});
      await fixture.must('inbox', {}, worker);
      assert.deepEqual(codesOf(await fixture.call('complete', { report: 'x' }, worker)), [
        'conflict-markers',
      ]);
    });

    it('gives the resolution up when everything is discarded', async () => {
      const { fixture, id, tree } = await conflicting();
      await fixture.must('rebase', { id, resolve: true });
      await fixture.must('discard', { id, paths: ['.'] });
      assert.deepEqual([tree.read('a.txt'), tree.git('status', '--porcelain')], ['theirs\n', '']);
      assert.ok(!(await fixture.gates(id)).includes('worktree-dirty'));
    });
  });
});
