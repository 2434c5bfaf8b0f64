import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findRepository } from '../../src/tower/git/repository';
import { Folder } from '../support/repository';
import { failsWith, TowerFixture } from '../support/tower';
import { actions, FILES, problems } from './worktree-cases';

async function withUnsavedWork() {
  const fixture = await TowerFixture.create(FILES);
  const job = await fixture.completed({ 'src/a.txt': 'changed' });
  job.tree.write({ 'src/unsaved.txt': 'unsaved' });
  return { fixture, ...job };
}

function copyOf({ repo }: TowerFixture) {
  execFileSync('cp', ['-R', repo.path, `${repo.path}-copy`]);
  return TowerFixture.on(new Folder(`${repo.path}-copy`));
}

async function worktreeOf(fixture: TowerFixture) {
  return new Folder((await fixture.mission('M1')).worktree.path);
}

describe('a copied repository', () => {
  it("does not land in the original's linked worktree", async () => {
    const original = await TowerFixture.create(FILES, { 'merge.requireCheckout': false });
    const { id } = await original.completed({ 'src/a.txt': 'changed' });
    original.repo.git('switch', '--create', 'other');
    const linked = new Folder(`${original.repo.path}-main`);
    original.repo.git('worktree', 'add', linked.path, 'main');
    const [before, copy] = [linked.head(), await copyOf(original)];
    await copy.must('doctor', { fix: true });
    assert.deepEqual((await copy.must('land')).landed, [id]);
    assert.deepEqual(
      [linked.head(), linked.read('src/a.txt'), copy.repo.git('show', 'main:src/a.txt')],
      [before, 'a\n', 'changed'],
    );
  });

  it('takes a copy of a worktree whose own repository has moved away', async () => {
    const { fixture, tree } = await withUnsavedWork();
    const copy = await copyOf(fixture);
    renameSync(fixture.repo.path, `${fixture.repo.path}-moved`);
    await failsWith(copy.call('discard', { missionId: 'M1', paths: ['.'] }), 'invalid-transition');
    assert.deepEqual(await problems(copy, { fix: true }), []);
    assert.equal((await worktreeOf(copy)).git('status', '--short'), '?? src/unsaved.txt');
    await copy.abandon('M1');
    assert.deepEqual(actions(await copy.must('teardown', { force: true })), ['removed']);

    const moved = await TowerFixture.on(new Folder(`${fixture.repo.path}-moved`));
    assert.deepEqual(
      [await problems(moved, { fix: true }), tree.git('status', '--short')],
      [[], '?? src/unsaved.txt'],
    );
  });

  it('uses the worktrees that were copied along with it', async () => {
    const { fixture, tree } = await withUnsavedWork();
    const parent = dirname(fixture.repo.path);
    execFileSync('cp', ['-R', parent, `${parent}-copy`]);
    const copy = await TowerFixture.on(new Folder(join(`${parent}-copy`, 'repo')));
    assert.deepEqual(await problems(copy, { fix: true }), []);
    const own = await worktreeOf(copy);
    assert.deepEqual(
      [own.path, own.read('src/unsaved.txt')],
      [tree.path.replace(parent, `${parent}-copy`), 'unsaved'],
    );
    assert.deepEqual(await problems(fixture), []);
  });

  it('does not roll back a worktree that the original was making as it was copied', async () => {
    const { fixture, tree, branch } = await withUnsavedWork();
    const copy = await copyOf(fixture);
    const state = JSON.parse(copy.stateDir.read('state.json'));
    const intent = { kind: 'create', path: tree.path, branch, start: copy.repo.head() };
    Object.assign(state.missions[0], { worktree: null, intent });
    copy.stateDir.write({ 'state.json': JSON.stringify(state) });
    assert.deepEqual([await problems(copy, { fix: true }), await problems(fixture)], [[], []]);
    assert.equal(tree.read('src/unsaved.txt'), 'unsaved');
  });
});

describe('a copy of a repository whose worktree has lost something', () => {
  for (const lost of ['.', '.git']) {
    it(`leaves the original's place alone where ${lost} is gone`, async () => {
      const { fixture, tree } = await withUnsavedWork();
      const copy = await copyOf(fixture);
      rmSync(join(tree.path, lost), { recursive: true });
      assert.deepEqual(await problems(copy, { fix: true }), []);
      assert.notEqual((await worktreeOf(copy)).path, tree.path);
      assert.equal(tree.has('.git'), false);
    });
  }
});

describe('a copied worktree', () => {
  it('does not lead to the repository of its original', async () => {
    const { fixture, tree } = await withUnsavedWork();
    execFileSync('cp', ['-R', tree.path, `${tree.path}-copy`]);
    await assert.rejects(findRepository(`${tree.path}-copy/src`), {
      code: 'repo-invalid',
      message: /is a copy of/,
    });
    assert.equal((await findRepository(tree.path)).checkout, fixture.repo.path);
  });
});

describe('a moved repository', () => {
  it('finds the worktrees that moved along under its own worktrees.root', async () => {
    const fixture = await TowerFixture.create(FILES, { 'worktrees.root': 'node_modules/trees' });
    (await fixture.start(['src'])).tree.write({ 'src/unsaved.txt': 'unsaved' });
    renameSync(fixture.repo.path, `${fixture.repo.path}-moved`);
    const moved = await TowerFixture.on(new Folder(`${fixture.repo.path}-moved`));
    assert.deepEqual(await problems(moved, { fix: true }), []);
    assert.deepEqual(
      [(await worktreeOf(moved)).read('src/unsaved.txt'), existsSync(fixture.repo.path)],
      ['unsaved', false],
    );
  });

  it('keeps its worktrees when a new clone takes its place', async () => {
    const { fixture, tree } = await withUnsavedWork();
    const moved = new Folder(`${fixture.repo.path}-moved`);
    renameSync(fixture.repo.path, moved.path);
    moved.git('clone', '.', fixture.repo.path);
    const { tree: other } = await (await TowerFixture.on(fixture.repo)).start(['src']);
    assert.equal(other.path, `${tree.path}-2`);
    assert.deepEqual(await problems(await TowerFixture.on(moved), { fix: true }), []);
    assert.equal(tree.git('status', '--short'), '?? src/unsaved.txt');
  });
});

describe('a moved worktree', () => {
  for (const [how, move] of [
    ['by git', (repo, from, to) => repo.git('worktree', 'move', from, to)],
    ['by hand', (_repo, from, to) => renameSync(from, to)],
  ]) {
    it(`is followed when it was moved ${how}, and is not removed meanwhile`, async () => {
      const { fixture, tree } = await withUnsavedWork();
      move(fixture.repo, tree.path, `${tree.path}-renamed`);
      await fixture.abandon('M1');
      assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['kept']);
      assert.deepEqual(
        [await problems(fixture), await problems(fixture, { fix: true })],
        [['worktree-unlinked'], []],
      );
      assert.deepEqual(
        [(await worktreeOf(fixture)).git('status', '--short'), existsSync(tree.path)],
        ['?? src/unsaved.txt', false],
      );
    });
  }
});
