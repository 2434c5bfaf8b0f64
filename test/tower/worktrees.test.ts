import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withEnvironment } from '../support/git-shim';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';
import { actions, FILES, problems } from './worktree-cases';

describe('worktrees', () => {
  it('are named and placed as documented', async () => {
    const fixture = await TowerFixture.create();
    const { tree, branch } = await fixture.start(['src'], {
      title: 'Crème brûlée: the "best" of all desserts',
    });
    const hash = createHash('sha256').update(join(fixture.repo.path, '.git')).digest('hex').slice(0, 12);
    assert.equal(tree.path, join(dirname(fixture.repo.path), '.dsh-tower-worktrees', hash, 'M1'));
    assert.equal(branch, 'tower/m1-creme-brulee-the-best-of');
    assert.equal((await fixture.start(['lib'], { title: '修复登录' })).branch, 'tower/m2-mission');
  });

  it('can be made eight at once, each with a port of its own', async () => {
    const fixture = await TowerFixture.create();
    fixture.repo.git('config', 'branch.autoSetupMerge', 'always');
    const drafts = Array.from({ length: 8 }, (_, index) => ({ title: 'Work', scope: [`p${index}`] }));
    const { missions } = await fixture.must('plan', { missions: drafts });
    await Promise.all(missions.map(async ({ id }) => (await TowerFixture.on(fixture.repo)).spawn(id)));
    const started = (await fixture.must('status')).missions;
    assert.equal(new Set(started.map(({ worktree }) => worktree.port)).size, 8);
    assert.deepEqual(await problems(fixture), []);
  });

  it('are rolled back when creation fails midway', async () => {
    const fixture = await TowerFixture.create({ '.gitattributes': '*.bin filter=lfs\n', 'big.bin': 'x' });
    fixture.repo.git('config', 'filter.lfs.smudge', 'git-lfs-is-missing');
    fixture.repo.git('config', 'filter.lfs.required', 'true');
    const id = await fixture.plan(['src']);
    await failsWith(fixture.spawn(id), 'git-failed', /git-lfs-is-missing/);
    assert.deepEqual(
      [fixture.repo.git('branch', '--list', 'tower/*'), (await fixture.mission(id)).status],
      ['', 'planned'],
    );
    assert.equal(fixture.repo.git('worktree', 'list').split('\n').length, 1);
    fixture.repo.git('config', '--remove-section', 'filter.lfs');
    await fixture.spawn(id);
  });

  it("never take over a branch of the user's", async () => {
    const fixture = await TowerFixture.create();
    fixture.repo.git('branch', 'tower/m1-work');
    await failsWith(fixture.start(['src']), 'git-failed', /exists already/);
    assert.equal(fixture.repo.git('rev-parse', 'tower/m1-work'), fixture.repo.head());
  });

  it("commit with the checkout's hooks", async () => {
    const fixture = await TowerFixture.create({ ...FILES, '.gitignore': '.husky\n' });
    fixture.repo.git('config', 'core.hooksPath', '.husky/_');
    fixture.hook('pre-commit', 'echo husky says no >&2; exit 1', '.husky/_');
    const { tree, worker } = await fixture.start(['src']);
    tree.write({ 'src/a.txt': 'changed' });
    await failsWith(fixture.call('commit', { message: 'Change' }, worker), 'git-failed', /husky says no/);
  });

  it('are unaffected by a rewritten .git file', async () => {
    const fixture = await TowerFixture.create(FILES);
    const job = await fixture.start(['src']);
    const base = fixture.repo.head();
    job.tree.write({ '.git': `gitdir: ${join(fixture.repo.path, '.git')}\n`, 'src/a.txt': 'changed' });
    await fixture.must('commit', { message: 'Change' }, job.worker);
    assert.deepEqual([fixture.repo.head(), fixture.repo.git('status', '--porcelain')], [base, '']);
    assert.deepEqual(await problems(fixture), ['worktree-unlinked']);
    await fixture.complete(job);
    await fixture.must('merge', { id: job.id });
    assert.deepEqual(actions(await fixture.must('teardown')), ['removed']);
    assert.equal(fixture.repo.read('src/a.txt'), 'changed');
  });

  it('share one state from a subfolder, a link, a linked worktree and a path with spaces', async () => {
    const repo = createRepository(FILES, 'my repo (é)');
    const link = join(scratchFolder(), 'link');
    symlinkSync(repo.path, link, 'junction');
    const linked = join(scratchFolder(), 'linked');
    repo.git('worktree', 'add', linked);
    const { id, tree } = await (
      await TowerFixture.on(new Folder(link))
    ).completed({ 'src/a.txt': 'changed' });
    for (const path of [join(repo.path, 'src'), linked, tree.path]) {
      const fixture = await TowerFixture.on(new Folder(path));
      assert.deepEqual([fixture.tower.repository.checkout, await fixture.gates(id)], [repo.path, []]);
    }
  });

  describe('submodules', () => {
    async function withSubmodule() {
      const library = createRepository({ 'lib.txt': 'v1' }, 'library');
      const fixture = await TowerFixture.create(FILES);
      fixture.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'vendor/lib');
      fixture.repo.commit({});
      const job = await fixture.start(['vendor']);
      const inner = new Folder(join(job.tree.path, 'vendor/lib'));
      inner.git('config', 'user.name', 'Test');
      inner.git('config', 'user.email', 'test@example.invalid');
      return { fixture, job, inner, library, mine: new Folder(join(fixture.repo.path, 'vendor/lib')) };
    }

    it('are initialised, and their commits reach the checkout before the merge', async () => {
      const { fixture, job, inner, library, mine } = await withSubmodule();
      assert.deepEqual(
        [inner.read('lib.txt'), inner.git('config', 'remote.origin.url')],
        ['v1', library.path],
      );
      const commit = inner.commit({ 'lib.txt': 'v2' });
      await fixture.must('commit', { message: 'Update the library' }, job.worker);
      await fixture.complete(job);
      const other = await fixture.completed({ 'other.txt': 'x' });
      assert.deepEqual((await fixture.call('preflight', { id: job.id })).changedFiles, ['vendor/lib']);

      assert.deepEqual((await fixture.must('land')).landed, [job.id, other.id]);
      assert.equal(mine.git('show', `${commit}:lib.txt`), 'v2');
      assert.deepEqual(actions(await fixture.must('teardown')), ['removed', 'removed']);
      assert.equal((await fixture.start(['src'])).tree.read('vendor/lib/lib.txt'), 'v2');
    });

    it('are checked for unsaved work, which a forced removal rescues', async () => {
      const { fixture, job, inner, mine } = await withSubmodule();
      inner.write({ 'lib.txt': 'unsaved' });
      await fixture.abandon(job.id);
      assert.deepEqual(actions(await fixture.must('teardown')), ['kept']);
      assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
      const saved = mine.git('for-each-ref', '--format=%(objectname)', 'refs/tower').split('\n');
      assert.ok(saved.some((commit) => mine.git('show', `${commit}:lib.txt`) === 'unsaved'));
    });
  });

  describe('say what to do next with', () => {
    it('no repository', () =>
      failsWith(TowerFixture.on(new Folder(scratchFolder())), 'repo-invalid', /git init/));

    it('no git', async () => {
      const repo = createRepository();
      await failsWith(
        withEnvironment({ PATH: scratchFolder() }, () => TowerFixture.on(repo)),
        'repo-invalid',
        /Install git/,
      );
    });

    it('no commit', async () => {
      const repo = new Folder(join(scratchFolder(), 'empty'));
      mkdirSync(repo.path);
      repo.git('init');
      await failsWith((await TowerFixture.on(repo)).plan(['src']), 'repo-invalid', /first commit/);
    });

    it('no identity', async () => {
      const fixture = await TowerFixture.create(FILES);
      const { id, tree, worker } = await fixture.completed({ 'src/a.txt': 'changed' });
      fixture.repo.git('config', '--remove-section', 'user');
      fixture.repo.git('config', 'user.useConfigOnly', 'true');
      await failsWith(fixture.call('merge', { id }), 'git-failed', /user\.name/);
      assert.equal(fixture.repo.git('status', '--porcelain'), '');
      tree.write({ 'src/a.txt': 'again' });
      await failsWith(fixture.call('commit', { message: 'x' }, worker), 'git-failed', /user\.name/);
      assert.deepEqual(codesOf(await fixture.call('discard', { id, paths: ['src'] })), []);
    });
  });
});
