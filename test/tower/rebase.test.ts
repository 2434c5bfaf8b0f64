import assert from 'node:assert/strict';
import { codesOf, Yard } from '../support/tower';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': '*.local\n' };

describe('rebase', () => {
  it('replays the commits onto the base, and saves the old tip', async () => {
    const yard = await Yard.create(FILES);
    const { id, tree, branch } = await yard.completed({ 'a.txt': 'theirs\n' });
    const before = tree.head();
    const base = yard.repo.commit({ 'b.txt': 'moved\n' });

    const { oldTip, newTip } = await yard.must('rebase', { id });
    assert.deepEqual([oldTip, newTip, yard.parentsOf(newTip)], [before, tree.head(), [base]]);
    assert.deepEqual([tree.git('branch', '--show-current'), tree.git('status', '--porcelain')], [branch, '']);
    assert.ok(yard.repo.git('for-each-ref', '--contains', before, 'refs/tower'));
    assert.equal((await yard.must('rebase', { id })).newTip, newTip);
  });

  it('keeps a file that a merge commit added', async () => {
    const yard = await Yard.create(FILES);
    const job = await yard.start(['**']);
    job.tree.commit({ 'a.txt': 'theirs\n' });
    yard.repo.commit({ 'one.txt': '1' });
    job.tree.git('merge', '--no-commit', 'main');
    job.tree.commit({ 'only-in-the-merge.txt': 'precious' });
    await yard.complete(job);
    yard.repo.commit({ 'two.txt': '2' });

    await yard.must('land');
    assert.equal(yard.repo.read('only-in-the-merge.txt'), 'precious');
  });

  it('merges the base in where only the replay conflicts', async () => {
    const yard = await Yard.create(FILES);
    const job = await yard.start(['**']);
    job.tree.commit({ 'b.txt': 'a detour\n' });
    const tip = job.tree.commit({ 'b.txt': 'b\n', 'a.txt': 'theirs\n' });
    const base = yard.repo.commit({ 'b.txt': 'moved\n' });

    assert.deepEqual(yard.parentsOf((await yard.must('rebase', { id: job.id })).newTip), [tip, base]);
    assert.deepEqual([job.tree.read('b.txt'), job.tree.git('status', '--porcelain')], ['moved\n', '']);
  });

  it('keeps an ignored file that an earlier commit tracked, or that the base now tracks', async () => {
    const yard = await Yard.create(FILES);
    const { id, tree } = await yard.start(['**']);
    tree.write({ 'key.local': 'old' });
    tree.git('add', '--force', 'key.local');
    tree.git('commit', '-m', 'By mistake');
    tree.git('rm', '--cached', 'key.local');
    tree.commit({ 'key.local': 'precious', 'other.local': 'precious', 'a.txt': 'theirs\n' });
    yard.repo.commit({ 'b.txt': 'moved\n' });
    await yard.must('rebase', { id });
    assert.equal(tree.read('key.local'), 'precious');

    yard.repo.commit({ '.gitignore': '', 'other.local': 'tracked' });
    assert.deepEqual(codesOf(await yard.call('rebase', { id })), ['worktree-dirty']);
    assert.equal(tree.read('other.local'), 'precious');
  });

  it('refuses over uncommitted work', async () => {
    const yard = await Yard.create(FILES);
    const { id, tree } = await yard.completed({ 'a.txt': 'theirs\n' });
    yard.repo.commit({ 'b.txt': 'moved\n' });
    tree.write({ 'a.txt': 'unsaved' });
    assert.deepEqual(codesOf(await yard.call('rebase', { id })), ['worktree-dirty']);
    assert.equal(tree.read('a.txt'), 'unsaved');
  });

  describe('on a conflict', () => {
    async function conflicting() {
      const yard = await Yard.create(FILES, { 'review.requireReview': true });
      const job = await yard.completed({ 'a.txt': 'theirs\n' });
      await yard.review(job.id);
      yard.repo.commit({ 'a.txt': 'ours\n', 'b.txt': 'moved\n' });
      return { yard, job, ...job };
    }

    it('changes nothing, and blocks the mission', async () => {
      const { yard, id, tree } = await conflicting();
      const tip = tree.head();
      const { blockers } = await yard.call('rebase', { id });
      assert.deepEqual([blockers[0].code, blockers[0].files], ['rebase-conflict', ['a.txt']]);
      assert.deepEqual(
        [tree.head(), tree.git('status', '--porcelain'), (await yard.mission(id)).status],
        [tip, '', 'blocked'],
      );
    });

    it('hands it to the worker, refuses markers, and never asks again', async () => {
      const { yard, job, id, tree, worker } = await conflicting();
      await yard.call('rebase', { id });
      assert.deepEqual((await yard.must('rebase', { id, resolve: true })).resolving, ['a.txt']);
      assert.match((await yard.must('inbox', {}, worker)).messages.at(-1).body, /a\.txt/);
      assert.deepEqual(codesOf(await yard.call('commit', { message: 'Resolve' }, worker)), [
        'conflict-markers',
      ]);

      tree.write({ 'a.txt': 'both\n', 'b.txt': 'strayed\n' });
      assert.deepEqual((await yard.call('commit', { message: 'Resolve' }, worker)).blockers[0].files, [
        'b.txt',
      ]);
      tree.write({ 'b.txt': 'moved\n' });
      await yard.must('commit', { message: 'Resolve' }, worker);
      await yard.complete(job);
      assert.deepEqual(await yard.gates(id), ['tip-moved']);

      await yard.review(id);
      yard.repo.commit({ 'c.txt': 'c' });
      await yard.must('land');
      assert.equal(yard.repo.read('a.txt'), 'both\n');
    });

    it('refuses to complete with markers that plain git committed', async () => {
      const { yard, id, tree, worker } = await conflicting();
      await yard.must('rebase', { id, resolve: true });
      tree.commit({});
      await yard.must('inbox', {}, worker);
      assert.deepEqual(codesOf(await yard.call('complete', { report: 'x' }, worker)), ['conflict-markers']);
    });

    it('gives the resolution up when everything is discarded', async () => {
      const { yard, id, tree } = await conflicting();
      await yard.must('rebase', { id, resolve: true });
      await yard.must('discard', { id, paths: ['.'] });
      assert.deepEqual([tree.read('a.txt'), tree.git('status', '--porcelain')], ['theirs\n', '']);
      assert.ok(!(await yard.gates(id)).includes('worktree-dirty'));
    });
  });
});
