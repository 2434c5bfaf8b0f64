import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withEnvironment } from '../support/git-shim';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, Yard } from '../support/tower';
import { actions, FILES, problems } from './worktree-cases';

describe('worktrees', () => {
  it('are named and placed as documented', async () => {
    const yard = await Yard.create();
    const { tree, branch } = await yard.start(['src'], { title: 'Crème brûlée: the "best" of all desserts' });
    const hash = createHash('sha256').update(join(yard.repo.path, '.git')).digest('hex').slice(0, 12);
    assert.equal(tree.path, join(dirname(yard.repo.path), '.dsh-tower-worktrees', hash, 'M1'));
    assert.equal(branch, 'tower/m1-creme-brulee-the-best-of');
    assert.equal((await yard.start(['lib'], { title: '修复登录' })).branch, 'tower/m2-mission');
  });

  it('can be made eight at once, each with a port of its own', async () => {
    const yard = await Yard.create();
    yard.repo.git('config', 'branch.autoSetupMerge', 'always');
    const drafts = Array.from({ length: 8 }, (_, index) => ({ title: 'Work', scope: [`p${index}`] }));
    const { missions } = await yard.must('plan', { missions: drafts });
    await Promise.all(missions.map(async ({ id }) => (await Yard.on(yard.repo)).spawn(id)));
    const started = (await yard.must('status')).missions;
    assert.equal(new Set(started.map(({ worktree }) => worktree.port)).size, 8);
    assert.deepEqual(await problems(yard), []);
  });

  it('are rolled back when creation fails midway', async () => {
    const yard = await Yard.create({ '.gitattributes': '*.bin filter=lfs\n', 'big.bin': 'x' });
    yard.repo.git('config', 'filter.lfs.smudge', 'git-lfs-is-missing');
    yard.repo.git('config', 'filter.lfs.required', 'true');
    const id = await yard.plan(['src']);
    await failsWith(yard.spawn(id), 'git-failed', /git-lfs-is-missing/);
    assert.deepEqual(
      [yard.repo.git('branch', '--list', 'tower/*'), (await yard.mission(id)).status],
      ['', 'planned'],
    );
    assert.equal(yard.repo.git('worktree', 'list').split('\n').length, 1);
    yard.repo.git('config', '--remove-section', 'filter.lfs');
    await yard.spawn(id);
  });

  it("never take over a branch of the user's", async () => {
    const yard = await Yard.create();
    yard.repo.git('branch', 'tower/m1-work');
    await failsWith(yard.start(['src']), 'git-failed', /exists already/);
    assert.equal(yard.repo.git('rev-parse', 'tower/m1-work'), yard.repo.head());
  });

  it("commit with the checkout's hooks", async () => {
    const yard = await Yard.create({ ...FILES, '.gitignore': '.husky\n' });
    yard.repo.git('config', 'core.hooksPath', '.husky/_');
    yard.hook('pre-commit', 'echo husky says no >&2; exit 1', '.husky/_');
    const { tree, worker } = await yard.start(['src']);
    tree.write({ 'src/a.txt': 'changed' });
    await failsWith(yard.call('commit', { message: 'Change' }, worker), 'git-failed', /husky says no/);
  });

  it('are unaffected by a rewritten .git file', async () => {
    const yard = await Yard.create(FILES);
    const job = await yard.start(['src']);
    const base = yard.repo.head();
    job.tree.write({ '.git': `gitdir: ${join(yard.repo.path, '.git')}\n`, 'src/a.txt': 'changed' });
    await yard.must('commit', { message: 'Change' }, job.worker);
    assert.deepEqual([yard.repo.head(), yard.repo.git('status', '--porcelain')], [base, '']);
    assert.deepEqual(await problems(yard), ['worktree-unlinked']);
    await yard.complete(job);
    await yard.must('merge', { id: job.id });
    assert.deepEqual(actions(await yard.must('teardown')), ['removed']);
    assert.equal(yard.repo.read('src/a.txt'), 'changed');
  });

  it('share one state from a subfolder, a link, a linked worktree and a path with spaces', async () => {
    const repo = createRepository(FILES, 'my repo (é)');
    const link = join(scratchFolder(), 'link');
    symlinkSync(repo.path, link, 'junction');
    const linked = join(scratchFolder(), 'linked');
    repo.git('worktree', 'add', linked);
    const { id, tree } = await (await Yard.on(new Folder(link))).completed({ 'src/a.txt': 'changed' });
    for (const path of [join(repo.path, 'src'), linked, tree.path]) {
      const yard = await Yard.on(new Folder(path));
      assert.deepEqual([yard.tower.repository.checkout, await yard.gates(id)], [repo.path, []]);
    }
  });

  describe('submodules', () => {
    async function withSubmodule() {
      const library = createRepository({ 'lib.txt': 'v1' }, 'library');
      const yard = await Yard.create(FILES);
      yard.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'vendor/lib');
      yard.repo.commit({});
      const job = await yard.start(['vendor']);
      const inner = new Folder(join(job.tree.path, 'vendor/lib'));
      inner.git('config', 'user.name', 'Test');
      inner.git('config', 'user.email', 'test@example.invalid');
      return { yard, job, inner, library, mine: new Folder(join(yard.repo.path, 'vendor/lib')) };
    }

    it('are initialised, and their commits reach the checkout before the merge', async () => {
      const { yard, job, inner, library, mine } = await withSubmodule();
      assert.deepEqual(
        [inner.read('lib.txt'), inner.git('config', 'remote.origin.url')],
        ['v1', library.path],
      );
      const commit = inner.commit({ 'lib.txt': 'v2' });
      await yard.must('commit', { message: 'Update the library' }, job.worker);
      await yard.complete(job);
      const other = await yard.completed({ 'other.txt': 'x' });
      assert.deepEqual((await yard.call('preflight', { id: job.id })).changedFiles, ['vendor/lib']);

      assert.deepEqual((await yard.must('land')).landed, [job.id, other.id]);
      assert.equal(mine.git('show', `${commit}:lib.txt`), 'v2');
      assert.deepEqual(actions(await yard.must('teardown')), ['removed', 'removed']);
      assert.equal((await yard.start(['src'])).tree.read('vendor/lib/lib.txt'), 'v2');
    });

    it('are checked for unsaved work, which a forced removal rescues', async () => {
      const { yard, job, inner, mine } = await withSubmodule();
      inner.write({ 'lib.txt': 'unsaved' });
      await yard.abandon(job.id);
      assert.deepEqual(actions(await yard.must('teardown')), ['kept']);
      assert.deepEqual(actions(await yard.must('teardown', { force: true })), ['removed']);
      const saved = mine.git('for-each-ref', '--format=%(objectname)', 'refs/tower').split('\n');
      assert.ok(saved.some((commit) => mine.git('show', `${commit}:lib.txt`) === 'unsaved'));
    });
  });

  describe('say what to do next with', () => {
    it('no repository', () => failsWith(Yard.on(new Folder(scratchFolder())), 'repo-invalid', /git init/));

    it('no git', async () => {
      const repo = createRepository();
      await failsWith(
        withEnvironment({ PATH: scratchFolder() }, () => Yard.on(repo)),
        'repo-invalid',
        /Install git/,
      );
    });

    it('no commit', async () => {
      const repo = new Folder(join(scratchFolder(), 'empty'));
      mkdirSync(repo.path);
      repo.git('init');
      await failsWith((await Yard.on(repo)).plan(['src']), 'repo-invalid', /first commit/);
    });

    it('no identity', async () => {
      const yard = await Yard.create(FILES);
      const { id, tree, worker } = await yard.completed({ 'src/a.txt': 'changed' });
      yard.repo.git('config', '--remove-section', 'user');
      yard.repo.git('config', 'user.useConfigOnly', 'true');
      await failsWith(yard.call('merge', { id }), 'git-failed', /user\.name/);
      assert.equal(yard.repo.git('status', '--porcelain'), '');
      tree.write({ 'src/a.txt': 'again' });
      await failsWith(yard.call('commit', { message: 'x' }, worker), 'git-failed', /user\.name/);
      assert.deepEqual(codesOf(await yard.call('discard', { id, paths: ['src'] })), []);
    });
  });
});
