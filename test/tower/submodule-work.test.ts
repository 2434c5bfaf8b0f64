import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRepository, Folder } from '../support/repository';
import { TowerFixture } from '../support/tower';
import { actions, FILES, isInARef, problems } from './worktree-cases';

const AS_USER = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];

async function withSubmodule() {
  const fixture = await TowerFixture.create(FILES);
  const source = createRepository({ a: 'a' }).path;
  fixture.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', source, 'lib');
  fixture.repo.commit({});
  const job = await fixture.start(['**']);
  const [lib, twin] = [job.tree, fixture.repo].map(({ path }) => new Folder(join(path, 'lib')));
  const tearDown = async () => {
    await fixture.abandon(job.id);
    return fixture.must('teardown', { force: true });
  };
  return { fixture, ...job, lib, twin, tearDown };
}

const gitDirOf = (folder: Folder) => new Folder(folder.git('rev-parse', '--absolute-git-dir'));

describe("work in a worktree's submodule", () => {
  it('is saved with its older stashes, tags, hidden edits and large files', async () => {
    const { fixture, id, lib, twin } = await withSubmodule();
    for (const text of ['STASHED', 'newer']) {
      lib.write({ a: text });
      lib.git(...AS_USER, 'stash');
    }
    lib.write({ a: 'TAGGED' });
    lib.git('tag', 'mine', lib.git(...AS_USER, 'stash', 'create'));
    lib.git('update-index', '--assume-unchanged', 'a');
    lib.write({ a: 'HIDDEN' });
    gitDirOf(lib).write({ 'lfs/objects/ab/cd/abcd': 'large' });
    await fixture.abandon(id);
    assert.match((await fixture.must('teardown')).decisions[0].reason, /Uncommitted: lib\/a/);
    assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    assert.deepEqual(
      ['STASHED', 'TAGGED', 'HIDDEN'].filter((text) => !isInARef(twin, text)),
      [],
    );
    assert.equal(gitDirOf(twin).read('lfs/objects/ab/cd/abcd'), 'large');
  });

  it('is back after an undo, with its commits and its files', async () => {
    const { fixture, id, lib, tearDown } = await withSubmodule();
    lib.write({ a: 'committed' });
    lib.git(...AS_USER, 'commit', '-am', 'Work');
    lib.write({ b: 'new' });
    const head = lib.head();
    await tearDown();
    const { mission } = await fixture.must('undo', { missionId: id });
    const back = new Folder(join(mission.worktree.path, 'lib'));
    assert.deepEqual(
      [back.head(), back.read('a'), back.git('status', '--short')],
      [head, 'committed', '?? b'],
    );
  });

  it('is saved from the index where the folder was deleted', async () => {
    const { tree, lib, twin, tearDown } = await withSubmodule();
    lib.write({ a: 'STAGED' });
    lib.git('add', 'a');
    rmSync(tree.path, { recursive: true });
    assert.deepEqual([actions(await tearDown()), isInARef(twin, 'STAGED')], [['removed'], true]);
  });

  it('keeps the worktree while the submodule has a worktree of its own', async () => {
    const { fixture, lib, tearDown } = await withSubmodule();
    lib.git('worktree', 'add', '--detach', `${fixture.repo.path}-try`);
    const [{ action, reason }] = (await tearDown()).decisions;
    assert.deepEqual([action, reason], ['kept', 'Its submodule lib/ has worktrees of its own.']);
  });

  it('is named as kept by a discard', async () => {
    const { fixture, id, lib } = await withSubmodule();
    lib.write({ a: 'edited' });
    const { kept } = await fixture.must('discard', { missionId: id, paths: ['.'] });
    assert.deepEqual([kept, lib.read('a')], [['lib'], 'edited']);
  });

  it('is still in reach after the repository has moved', async () => {
    const { fixture, lib } = await withSubmodule();
    lib.write({ a: 'edited' });
    const moved = join(dirname(fixture.repo.path), 'deeper', 'moved');
    mkdirSync(dirname(moved));
    renameSync(fixture.repo.path, moved);
    assert.deepEqual(await problems(await TowerFixture.on(new Folder(moved)), { fix: true }), []);
    assert.equal(lib.git('diff', '--name-only'), 'a');
  });

  it("does not cost the worktree its index where the submodule's own is damaged", async () => {
    const { fixture, tree, lib } = await withSubmodule();
    tree.write({ staged: 'staged' });
    tree.git('add', 'staged');
    gitDirOf(lib).write({ index: '' });
    assert.deepEqual(
      [await problems(fixture, { fix: true }), tree.git('ls-files', 'staged')],
      [['worktree-damaged'], 'staged'],
    );
  });

  it('is not stopped for good by a lock that a git left there', async () => {
    const { fixture, lib } = await withSubmodule();
    gitDirOf(lib).write({ 'index.lock': '' });
    assert.deepEqual(
      [await problems(fixture), await problems(fixture, { fix: true })],
      [['stale-git-lock'], []],
    );
  });
});
