import assert from 'node:assert/strict';
import { join } from 'node:path';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const ANYWHERE = { 'merge.requireCheckout': false };
const filesOn = (repo, branch) => repo.git('ls-tree', '-r', '--name-only', branch).split('\n');

async function withRelease(config = ANYWHERE) {
  const fixture = await TowerFixture.create(undefined, config);
  fixture.repo.git('branch', 'release');
  fixture.repo.commit({ feature: 'only on main' });
  return fixture;
}

describe('a base', () => {
  describe('that is not checked out', () => {
    it("is refused with a remedy, and then lands without touching the user's files or index", async () => {
      const fixture = await TowerFixture.create();
      const { repo } = fixture;
      const { id } = await fixture.completed({ 'README.md': 'theirs' });
      repo.git('switch', '-c', 'mine');
      repo.write({ 'README.md': 'staged' });
      repo.git('add', '.');
      fixture.hook('post-merge', 'touch ran');
      const [
        {
          code,
          actions: [remedy],
        },
      ] = (await fixture.call('land')).blockers;
      assert.equal(code, 'base-wrong-branch');
      await fixture.callUntyped(remedy.operation, remedy.arguments);

      await fixture.must('land');
      assert.equal(repo.git('show', 'main:README.md'), 'theirs');
      await fixture.must('undo', { id });
      assert.equal(repo.git('show', 'main:README.md'), 'Hello');
      assert.deepEqual(
        [repo.git('status', '--porcelain', '--branch'), repo.read('README.md')],
        ['## mine\nM  README.md', 'staged'],
      );
    });

    it('moves along with its files in another worktree, where post-merge runs once', async () => {
      const fixture = await withRelease();
      const other = new Folder(join(scratchFolder(), 'release'));
      fixture.repo.git('worktree', 'add', other.path, 'release');
      fixture.hook('post-merge', 'printf x >> ran');
      await fixture.completed({ fix: 'fix' }, ['fix'], { base: 'release' });
      other.write({ fix: 'mine' });
      assert.deepEqual(codesOf(await fixture.call('land')), ['base-dirty']);
      other.git('clean', '--force');
      await fixture.must('land');
      assert.deepEqual([other.read('fix'), other.read('ran'), fixture.repo.has('ran')], ['fix', 'x', false]);
    });

    it('is left alone while the user rebases it', async () => {
      const fixture = await withRelease();
      await fixture.completed({ a: 'a' });
      assert.throws(() => fixture.repo.git('rebase', '--exec', 'false', 'HEAD~'));
      assert.match((await fixture.call('land')).blockers[0].detail, /rebase is under way/);
    });
  });

  it('can differ between the missions of one landing', async () => {
    const fixture = await withRelease({ ...ANYWHERE, checks: { commands: ['true'], batch: true } });
    const fix = await fixture.completed({ same: 'fix' }, ['same'], { base: 'release' });
    await fixture.completed({ same: 'new' });
    await fixture.completed({ notes: 'n' }, ['notes'], { base: 'release', deps: ['M2'] });
    const { missions } = await fixture.must('status');
    assert.deepEqual(
      missions.map(({ base, deps, conflicts }) => [base, deps, conflicts]),
      [
        ['release', [], []],
        ['main', [], []],
        ['release', ['M2'], []],
      ],
    );
    assert.equal(fix.tree.has('feature'), false);
    assert.deepEqual((await fixture.must('land')).landed, ['M1', 'M2', 'M3']);
    assert.deepEqual(filesOn(fixture.repo, 'release'), ['README.md', 'notes', 'same']);
    assert.deepEqual(filesOn(fixture.repo, 'main'), ['README.md', 'feature', 'same']);
    assert.equal((await fixture.must('undo', { id: fix.id })).mission.base, 'release');
    assert.deepEqual(
      [filesOn(fixture.repo, 'release'), fixture.repo.read('same')],
      [['README.md', 'notes'], 'new'],
    );
  });

  it("can be changed, which takes along only the mission's own commits", async () => {
    const fixture = await withRelease();
    const { id, branch } = await fixture.completed({ fix: 'fix' });
    await failsWith(fixture.call('mission', { id, base: 'nowhere' }), 'invalid-argument', /no local branch/);
    await failsWith(fixture.call('mission', { id, base: branch }), 'invalid-argument', /branch of M1/);
    await fixture.must('mission', { id, base: 'release' });
    await fixture.must('land');
    assert.deepEqual(filesOn(fixture.repo, 'release'), ['README.md', 'fix']);
    assert.equal(fixture.repo.git('log', '--oneline', 'release', '--', 'feature'), '');
  });

  it('is named by a plan, with a warning for a caller on another branch', async () => {
    const fixture = await withRelease();
    const plan = (draft = {}) =>
      fixture.must('plan', { dryRun: true, missions: [{ title: 'Work', scope: ['README.md'], ...draft }] });
    await fixture.must('init');
    assert.deepEqual([(await plan()).base, (await plan()).warnings], ['main', []]);
    fixture.repo.git('switch', 'release');
    assert.match((await plan()).warnings.join(), /on release, but missions start from main/);
    assert.deepEqual((await plan({ base: 'release' })).warnings, []);
  });

  it("is followed through renames, and so is a mission's own base and its branch", async () => {
    const fixture = await withRelease();
    const [first] = [
      await fixture.completed({ a: 'a' }),
      await fixture.completed({ b: 'b' }, ['b'], { base: 'release' }),
    ];
    for (const names of [
      ['main', 'trunk'],
      ['trunk', 'stable/trunk'],
      ['release', 'v1'],
      [first.branch, 'feat/a'],
    ]) {
      fixture.repo.git('branch', '--move', ...names);
    }
    fixture.repo.git('branch', '--copy', 'v1', 'a-copy');
    fixture.repo.git('pack-refs', '--all');
    const { base, missions } = await fixture.must('status');
    assert.deepEqual([base, missions[1].base, missions[0].worktree.branch], ['stable/trunk', 'v1', 'feat/a']);
    assert.deepEqual((await fixture.must('land')).landed, ['M1', 'M2']);

    await fixture.must('teardown');
    fixture.repo.git('branch', '--move', 'v1', 'v1.0');
    assert.equal((await fixture.must('undo', { id: 'M2' })).mission.base, 'v1.0');
  });

  it('that is gone stops only its own missions, and doctor offers another', async () => {
    const fixture = await withRelease();
    await fixture.completed({ a: 'a' }, ['a'], { base: 'release' });
    await fixture.completed({ b: 'b' });
    fixture.repo.git('branch', '--delete', '--force', 'release');
    assert.deepEqual((await fixture.call('land')).landed, ['M2']);
    const [
      {
        code,
        actions: [remedy],
      },
    ] = (await fixture.must('doctor')).problems;
    assert.equal(code, 'base-missing');
    await fixture.callUntyped(remedy.operation, remedy.arguments);
    assert.deepEqual((await fixture.must('land')).landed, ['M1']);
  });

  it('is the checkout of a bare repository, from whichever worktree Tower is called', async () => {
    const project = new Folder(scratchFolder());
    project.git(
      'clone',
      '--bare',
      '--config=user.name=Test',
      '--config=user.email=test@example.invalid',
      createRepository().path,
      '.git',
    );
    project.git('worktree', 'add', 'main', 'main');
    project.git('worktree', 'add', '-b', 'side', 'side');
    const fixture = await TowerFixture.on(new Folder(join(project.path, 'side')));
    await fixture.completed({ a: 'a' });
    await fixture.must('land');
    assert.deepEqual([project.has('main/a'), project.has('side/a')], [true, false]);
  });

  describe('that is rewritten', () => {
    const REWRITES = {
      'an amend': (repo) => [repo.git('rm', 'secret'), repo.git('commit', '--amend', '--no-edit')],
      'a reset and new commits': (repo) => [
        repo.git('reset', '--hard', 'HEAD~'),
        repo.commit({ kept: 'kept' }),
      ],
      'a new root': (repo) => {
        repo.git('checkout', '--orphan', 'fresh');
        repo.git('rm', '--force', 'secret');
        repo.git('commit', '-m', 'Start again');
        repo.git('branch', '-M', 'main');
      },
    };

    async function startedOnASecret(strategy = 'merge') {
      const fixture = await TowerFixture.create(undefined, { 'merge.strategy': strategy });
      const dropped = fixture.repo.commit({ secret: 'key', kept: 'kept' });
      return { fixture, repo: fixture.repo, dropped, ...(await fixture.completed({ a: 'a' }, ['**'])) };
    }

    function assertDropped({ repo, dropped }) {
      assert.deepEqual([repo.has('secret'), repo.has('kept'), repo.has('a')], [false, true, true]);
      assert.ok(!repo.git('rev-list', 'main').includes(dropped));
    }

    for (const [index, [how, rewrite]] of Object.entries(REWRITES).entries()) {
      const strategy = ['merge', 'squash', 'rebase'][index];
      it(`by ${how} adds nothing to a mission's work, and what it dropped stays out (${strategy})`, async () => {
        const world = await startedOnASecret(strategy);
        rewrite(world.repo);
        assert.deepEqual((await world.fixture.must('diff', { id: world.id })).files, ['a']);
        assert.deepEqual(await world.fixture.gates(world.id), ['stale-base']);
        await world.fixture.must('land');
        assertDropped(world);
      });
    }

    it('stays so through a rebase, an abandonment and its undo', async () => {
      const world = await startedOnASecret();
      await world.fixture.abandon(world.id);
      await world.fixture.must('teardown');
      REWRITES['an amend'](world.repo);
      const { id } = (await world.fixture.must('undo', { id: world.id })).mission;
      await world.fixture.must('rebase', { id });
      await world.fixture.must('complete', { id, report: 'Done.' });
      await world.fixture.must('merge', { id });
      assertDropped(world);
    });

    it('stays so where the worker has merged the new base in', async () => {
      const world = await startedOnASecret();
      REWRITES['an amend'](world.repo);
      world.tree.git('merge', '--no-edit', 'main');
      await world.fixture.complete(world);
      assert.deepEqual((await world.fixture.must('diff', { id: world.id })).files, ['a']);
      await world.fixture.must('land');
      assertDropped(world);
    });

    for (const how of ['rebase', 'merge']) {
      it(`stays so where the worker had caught up with it by a ${how} of its own`, async () => {
        const fixture = await TowerFixture.create();
        const job = await fixture.start(['**']);
        job.tree.commit({ a: 'a' });
        fixture.repo.commit({ kept: 'kept' });
        const dropped = fixture.repo.commit({ secret: 'key' });
        job.tree.git(how, 'main');
        fixture.repo.git('reset', '--hard', 'HEAD~');
        await fixture.complete(job);
        await fixture.must('land');
        assertDropped({ repo: fixture.repo, dropped });
      });
    }

    it('takes nothing from a mission whose first commit the user had only tried out', async () => {
      const fixture = await TowerFixture.create();
      const job = await fixture.start(['**']);
      job.tree.commit({ first: '1' });
      fixture.repo.git('merge', '--ff-only', job.branch);
      job.tree.commit({ second: '2' });
      job.tree.git('reset', '--hard');
      await fixture.complete(job);
      fixture.repo.git('reset', '--hard', 'HEAD~');
      await fixture.must('land');
      assert.deepEqual(filesOn(fixture.repo, 'main'), ['README.md', 'first', 'second']);
    });

    it('stays so where a conflict had brought it into the branch', async () => {
      const fixture = await TowerFixture.create();
      const { id, tree, worker } = await fixture.completed({ a: 'a' }, ['**']);
      fixture.repo.commit({ a: 'theirs', kept: 'kept' });
      const dropped = fixture.repo.commit({ secret: 'key' });
      await fixture.must('rebase', { id, resolve: true });
      tree.write({ a: 'both' });
      await fixture.must('commit', { message: 'Resolve' }, worker);
      fixture.repo.git('reset', '--hard', 'HEAD~');
      await fixture.complete({ worker });
      await fixture.must('land');
      assertDropped({ repo: fixture.repo, dropped });
    });

    it('stays so through a conflict that the worker resolves', async () => {
      const world = await startedOnASecret();
      const { fixture, id, tree, worker } = world;
      world.repo.git('reset', '--hard', 'HEAD~');
      world.repo.commit({ a: 'theirs', kept: 'kept' });
      assert.deepEqual((await fixture.must('status')).missions[0].conflicts, [
        { with: 'main', files: ['a'] },
      ]);
      assert.deepEqual((await fixture.must('rebase', { id, resolve: true })).resolving, ['a']);
      tree.write({ a: 'both' });
      await fixture.must('commit', { message: 'Resolve' }, worker);
      await fixture.complete(world);
      await fixture.must('land');
      assertDropped(world);
      assert.equal(world.repo.read('a'), 'both');
    });
  });
});

describe('a mission made from a branch', () => {
  async function withTopic() {
    const fixture = await TowerFixture.create();
    fixture.repo.git('switch', '-c', 'topic');
    const tip = fixture.repo.commit({ 'src/[id].ts': 'one', 'docs/a.md': 'two' });
    fixture.repo.git('switch', 'main');
    fixture.repo.commit({ later: 'l' });
    return { fixture, tip };
  }

  it('has its work and its files as the scope, and leaves the branch alone', async () => {
    const { fixture, tip } = await withTopic();
    const job = await fixture.start([], { from: 'topic' });
    assert.deepEqual((await fixture.mission(job.id)).scope, ['docs/a.md', 'src/[id].ts']);
    job.tree.commit({ 'docs/a.md': 'more' });
    await fixture.complete(job);
    await fixture.must('land');
    await fixture.must('teardown');
    const { repo } = fixture;
    assert.deepEqual(
      [repo.read('src/[id].ts'), repo.read('docs/a.md'), repo.git('rev-parse', 'topic')],
      ['one', 'more', tip],
    );
  });

  it('does not make that branch the first base', async () => {
    const { fixture } = await withTopic();
    fixture.repo.git('switch', 'topic');
    await fixture.plan([], { from: 'topic', base: 'main' });
    assert.equal((await fixture.must('status')).base, 'main');
  });

  it('is refused where the branch is missing or has nothing new', async () => {
    const { fixture } = await withTopic();
    await failsWith(fixture.plan([], { from: '--all' }), 'invalid-argument', /no branch --all/);
    await failsWith(fixture.plan([], { from: 'main' }), 'invalid-argument', /no commit that the base lacks/);
  });

  it('names a shallow history as the reason why its start cannot be found', async () => {
    const { fixture: origin } = await withTopic();
    const clone = new Folder(scratchFolder());
    clone.git('clone', '--depth=1', '--no-single-branch', `file://${origin.repo.path}`, '.');
    await failsWith(
      (await TowerFixture.on(clone)).plan([], { from: 'origin/topic' }),
      'invalid-argument',
      /--unshallow/,
    );
  });
});
