import assert from 'node:assert/strict';
import { cpSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Folder } from '../support/repository';
import { failsWith, TowerFixture } from '../support/tower';
import { actions, FILES, problems } from './worktree-cases';

describe('doctor', () => {
  it('restores a folder that was deleted by hand, with what was staged', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree, worker } = await fixture.completed({ 'src/a.txt': 'committed' });
    tree.write({ 'src/staged.txt': 'staged' });
    tree.git('add', '.');
    rmSync(tree.path, { recursive: true });
    await failsWith(
      fixture.call('commit', { message: 'x' }, worker),
      'invalid-transition',
      /worktree-missing/,
    );
    await failsWith(fixture.spawn(id), 'invalid-transition', /worktree-missing/);
    assert.deepEqual(await problems(fixture), ['worktree-missing']);
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual([tree.read('src/a.txt'), tree.read('src/staged.txt')], ['committed', 'staged']);
  });

  it('restores one that git has pruned too, and a deleted branch', async () => {
    const fixture = await TowerFixture.create(FILES);
    const [first, second] = [
      await fixture.completed({ 'src/a.txt': '1' }),
      await fixture.completed({ 'b.txt': '2' }),
    ];
    const tip = second.tree.commit({ 'b.txt': '3' });
    rmSync(first.tree.path, { recursive: true });
    fixture.repo.git('worktree', 'prune');
    fixture.repo.git('update-ref', '-d', `refs/heads/${second.branch}`);
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual(
      [await fixture.gates(first.id), await fixture.gates(second.id), second.tree.head()],
      [[], [], tip],
    );
  });

  for (const [what, move] of [
    ['the checkout was renamed', (path) => [path, `${path}-renamed`, `${path}-renamed`]],
    [
      'its parent was moved',
      (path) => [dirname(path), `${dirname(path)}-moved`, join(`${dirname(path)}-moved`, 'repo')],
    ],
  ]) {
    it(`repairs the links after ${what}`, async () => {
      const before = await TowerFixture.create(FILES);
      const { id, tree } = await before.completed({ 'src/a.txt': 'changed' });
      tree.write({ 'src/unsaved.txt': 'unsaved' });
      const [from, to, checkout] = move(before.repo.path);
      renameSync(from, to);

      const fixture = await TowerFixture.on(new Folder(checkout));
      assert.equal((await fixture.mission(id)).status, 'completed');
      assert.deepEqual(await problems(fixture), ['worktree-unlinked']);
      assert.deepEqual(await problems(fixture, { fix: true }), []);
      assert.equal(
        new Folder((await fixture.mission(id)).worktree.path).git('status', '--porcelain'),
        '?? src/unsaved.txt',
      );
    });
  }

  it("gives a copied repository worktrees of its own, and never the original's", async () => {
    const original = await TowerFixture.create(FILES);
    const { id, tree } = await original.completed({ 'src/a.txt': 'changed' });
    cpSync(original.repo.path, `${original.repo.path}-copy`, { recursive: true });
    const copy = await TowerFixture.on(new Folder(`${original.repo.path}-copy`));
    assert.deepEqual(await copy.gates(id), ['worktree-missing']);
    await copy.abandon(id);
    assert.deepEqual(actions(await copy.must('teardown', { force: true })), ['kept']);
    assert.deepEqual(await problems(copy, { fix: true }), []);
    assert.deepEqual(actions(await copy.must('teardown')), ['removed']);
    assert.deepEqual([tree.read('src/a.txt'), await problems(original)], ['changed', []]);
  });

  it('names a lock from another machine, and leaves it', async () => {
    const fixture = await TowerFixture.create(FILES);
    fixture.stateDir.write({ 'git.lock': JSON.stringify({ pid: 7, host: 'an-old-name', token: 't' }) });
    assert.deepEqual(
      [await problems(fixture, { fix: true }), fixture.stateDir.has('git.lock')],
      [['doubtful-lock'], true],
    );
  });

  it('reports disk use', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { tree } = await fixture.start(['src']);
    tree.write({ 'node_modules/big': Buffer.alloc(100_000) });
    const [{ missionId, bytes }] = (await fixture.must('doctor')).worktrees;
    assert.ok(missionId === 'M1' && bytes > 100_000 && bytes < 101_000);
  });
});
