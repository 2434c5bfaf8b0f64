import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withEnvironment } from '../support/git-shim';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, Yard } from '../support/tower';

const FILES = { 'src/a.txt': 'a\n', '.gitignore': '.env\nnode_modules\n' };
const actions = ({ decisions }) => decisions.map(({ action }) => action);
const problems = async (yard, args = {}) =>
  (await yard.must('doctor', args)).problems.map(({ code }) => code);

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

  describe('doctor', () => {
    it('restores a folder that was deleted by hand, with what was staged', async () => {
      const yard = await Yard.create(FILES);
      const { id, tree, worker } = await yard.completed({ 'src/a.txt': 'committed' });
      tree.write({ 'src/staged.txt': 'staged' });
      tree.git('add', '.');
      rmSync(tree.path, { recursive: true });
      await failsWith(
        yard.call('commit', { message: 'x' }, worker),
        'invalid-transition',
        /worktree-missing/,
      );
      await failsWith(yard.spawn(id), 'invalid-transition', /worktree-missing/);
      assert.deepEqual(await problems(yard), ['worktree-missing']);
      assert.deepEqual(await problems(yard, { fix: true }), []);
      assert.deepEqual([tree.read('src/a.txt'), tree.read('src/staged.txt')], ['committed', 'staged']);
    });

    it('restores one that git has pruned too, and a deleted branch', async () => {
      const yard = await Yard.create(FILES);
      const [first, second] = [
        await yard.completed({ 'src/a.txt': '1' }),
        await yard.completed({ 'b.txt': '2' }),
      ];
      const tip = second.tree.commit({ 'b.txt': '3' });
      rmSync(first.tree.path, { recursive: true });
      yard.repo.git('worktree', 'prune');
      yard.repo.git('update-ref', '-d', `refs/heads/${second.branch}`);
      assert.deepEqual(await problems(yard, { fix: true }), []);
      assert.deepEqual(
        [await yard.gates(first.id), await yard.gates(second.id), second.tree.head()],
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
        const before = await Yard.create(FILES);
        const { id, tree } = await before.completed({ 'src/a.txt': 'changed' });
        tree.write({ 'src/unsaved.txt': 'unsaved' });
        const [from, to, checkout] = move(before.repo.path);
        renameSync(from, to);

        const yard = await Yard.on(new Folder(checkout));
        assert.equal((await yard.mission(id)).status, 'completed');
        assert.deepEqual(await problems(yard), ['worktree-unlinked']);
        assert.deepEqual(await problems(yard, { fix: true }), []);
        assert.equal(
          new Folder((await yard.mission(id)).worktree.path).git('status', '--porcelain'),
          '?? src/unsaved.txt',
        );
      });
    }

    it("gives a copied repository worktrees of its own, and never the original's", async () => {
      const original = await Yard.create(FILES);
      const { id, tree } = await original.completed({ 'src/a.txt': 'changed' });
      cpSync(original.repo.path, `${original.repo.path}-copy`, { recursive: true });
      const copy = await Yard.on(new Folder(`${original.repo.path}-copy`));
      assert.deepEqual(await copy.gates(id), ['worktree-missing']);
      await copy.abandon(id);
      assert.deepEqual(actions(await copy.must('teardown', { force: true })), ['kept']);
      assert.deepEqual(await problems(copy, { fix: true }), []);
      assert.deepEqual(actions(await copy.must('teardown')), ['removed']);
      assert.deepEqual([tree.read('src/a.txt'), await problems(original)], ['changed', []]);
    });

    it('names a lock from another machine, and leaves it', async () => {
      const yard = await Yard.create(FILES);
      yard.stateDir.write({ 'git.lock': JSON.stringify({ pid: 7, host: 'an-old-name', token: 't' }) });
      assert.deepEqual(
        [await problems(yard, { fix: true }), yard.stateDir.has('git.lock')],
        [['doubtful-lock'], true],
      );
    });

    it('reports disk use', async () => {
      const yard = await Yard.create(FILES);
      const { tree } = await yard.start(['src']);
      tree.write({ 'node_modules/big': Buffer.alloc(100_000) });
      const [{ missionId, bytes }] = (await yard.must('doctor')).worktrees;
      assert.ok(missionId === 'M1' && bytes > 100_000 && bytes < 101_000);
    });
  });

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
      assert.match(
        (await yard.must('teardown', { force: true })).decisions[0].reason,
        /repository of its own/,
      );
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
      assert.equal(
        yard.repo.git('branch', '--list', '--format=%(refname:short)', 'tower/*'),
        continued.branch,
      );
      assert.deepEqual(readdirSync(dirname(spent.tree.path)), []);
    });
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
