import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../src/platform/process-tree';
import { FakeClock } from '../support/fake-clock';
import { interceptGit, withEnvironment } from '../support/git-shim';
import { createRepository, Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

async function ready(options?) {
  const fixture = await TowerFixture.create({ 'a.txt': 'a\n', 'b.txt': 'b\n' }, undefined, options);
  const job = await fixture.completed({ 'a.txt': 'theirs\n', 'new/file.txt': 'new\n' }, ['**']);
  return { fixture, repo: fixture.repo, base: fixture.repo.head(), ...job };
}

async function assertUntouched({ fixture, repo, id, base }, status = 'completed') {
  assert.equal(repo.head(), base);
  assert.equal(repo.git('status', '--porcelain', '-uall'), '');
  assert.equal(repo.has('.git/MERGE_HEAD') || repo.has('.git/index.lock') || repo.has('new'), false);
  const mission = await fixture.mission(id);
  assert.deepEqual([mission.status, mission.busy], [status, undefined]);
}

/** Merges, and lets the deadline pass once the script that `install` is given hangs. */
async function assertTimesOut(install: (world, script: string) => unknown) {
  const clock = new FakeClock();
  const world = await ready({ clock });
  const notes = new Folder(scratchFolder());
  install(world, `trap '' TERM; sleep 600 & cd '${notes.path}'; echo $$ $! > all; mv all pids; wait`);
  const result = world.fixture.call('merge', { id: world.id, timeoutMs: 3000 });
  await eventually('the script to hang', () => notes.has('pids'));
  await clock.advance(3000);
  assert.deepEqual(codesOf(await result), ['merge-timeout']);
  assert.deepEqual(notes.read('pids').trim().split(' ').map(Number).map(isAlive), [false, false]);
  await assertUntouched(world);
}

function signWith({ fixture, repo }, script: string) {
  repo.git('config', 'commit.gpgSign', 'true');
  repo.git('config', 'gpg.program', fixture.hook('gpg', script));
}

describe('merging', () => {
  for (const [name, script, said] of [
    ['pre-merge-commit', 'echo lint says no >&2; exit 1', /lint says no/],
    ['pre-merge-commit', 'exit 1', /./],
    ['commit-msg', 'exit 1', /./],
    ['prepare-commit-msg', 'exit 1', /./],
  ]) {
    it(`restores the checkout after ${name} (${script}), and a retry works`, async () => {
      const world = await ready();
      const hook = world.fixture.hook(name, script);
      const { blockers } = await world.fixture.call('merge', { id: world.id });
      assert.equal(blockers[0].code, 'merge-hook-failed');
      assert.match(blockers[0].detail, said);
      await assertUntouched(world);
      rmSync(hook);
      await world.fixture.must('merge', { id: world.id });
    });
  }

  it('is not confused by a file named HEAD', async () => {
    const fixture = await TowerFixture.create({ HEAD: 'a file\n', 'a.txt': 'a\n' });
    const { id, tree } = await fixture.completed({ HEAD: 'changed\n' });
    tree.write({ 'a.txt': 'stray\n' });
    await fixture.must('discard', { missionId: id, paths: ['a.txt'] });
    const base = fixture.repo.commit({ 'later.txt': 'l' });
    const hook = fixture.hook('pre-merge-commit', 'exit 1');
    assert.deepEqual(codesOf((await fixture.call('land')).failed[0]), ['merge-hook-failed']);
    await assertUntouched({ fixture, repo: fixture.repo, id, base });
    rmSync(hook);
    await fixture.must('land');
    await fixture.must('undo', { missionId: id });
    assert.equal(fixture.repo.read('HEAD'), 'a file\n');
  });

  it('ends a hook that hangs, with its children', () =>
    assertTimesOut(({ fixture }, script) => fixture.hook('pre-merge-commit', script)));

  it('stops a hook that floods its output', async () => {
    const world = await ready();
    world.fixture.hook('pre-merge-commit', 'yes');
    const { blockers } = await world.fixture.call('merge', { id: world.id });
    assert.equal(blockers[0].code, 'merge-hook-failed');
    assert.ok(blockers[0].detail.length < 10_000);
    await assertUntouched(world);
  });

  it('counts a merge that git made and then called a failure', async () => {
    const { fixture, repo, id } = await ready();
    const result = await interceptGit('--ff-only', 'git "$@"; exit 1', () => fixture.must('merge', { id }));
    assert.deepEqual([result.mergedCommit, result.recoveredFromFailure], [repo.head(), true]);
  });

  it('counts a merge whose post-merge hook was killed', async () => {
    const { fixture, repo, id } = await ready();
    fixture.hook('post-merge', 'kill -9 $PPID');
    assert.equal((await fixture.must('merge', { id })).recoveredFromFailure, true);
    assert.equal(repo.has('.git/MERGE_HEAD'), false);
  });

  it('does not count a merge that git only claimed', async () => {
    const world = await ready();
    assert.equal(
      (await interceptGit('--ff-only', 'exit 0', () => world.fixture.call('merge', { id: world.id }))).ok,
      false,
    );
    await assertUntouched(world);
  });

  it('never reads a git error as a pass', async () => {
    const world = await ready();
    for (const word of ['status', 'for-each-ref']) {
      await failsWith(
        interceptGit(word, 'exit 1', () => world.fixture.call('merge', { id: world.id }), {
          everyTime: true,
        }),
        'git-failed',
      );
    }
    await assertUntouched(world);
  });

  it('leaves nothing behind when signing fails', async () => {
    const world = await ready();
    signWith(world, 'exit 2');
    assert.deepEqual(codesOf(await world.fixture.call('merge', { id: world.id })), ['merge-signing-failed']);
    await assertUntouched(world);
  });

  it('leaves nothing behind when signing waits for a passphrase', () => assertTimesOut(signWith));

  describe('between the gates and the merge', () => {
    it('a commit on the branch is not merged', async () => {
      const { fixture, repo, id, tree, base } = await ready();
      const gated = tree.head();
      const script = `git -C '${tree.path}' commit -q --allow-empty -m Late; git "$@"`;
      await interceptGit('--ff-only', script, () => fixture.must('merge', { id }));
      assert.notEqual(tree.head(), gated);
      assert.deepEqual(fixture.parentsOf(repo.head()), [base, gated]);
    });

    for (const file of ['b.txt', 'a.txt']) {
      it(`a commit to ${file} on the base stays, and nothing is merged`, async () => {
        const world = await ready();
        const script = `echo mine > ${file}; git commit -qam Mine; git rev-parse HEAD > .git/mine; git "$@"`;
        assert.deepEqual(
          codesOf(
            await interceptGit('--ff-only', script, () => world.fixture.call('merge', { id: world.id })),
          ),
          ['base-moved'],
        );
        await assertUntouched({ ...world, base: world.repo.read('.git/mine').trim() });
        assert.equal(world.repo.read(file), 'mine\n');
      });
    }

    it('a reset of the base stays, and the dropped commit does not come back', async () => {
      const { fixture, repo, id, base } = await ready();
      repo.commit({ 'secret.txt': 'key' });
      await fixture.must('rebase', { id });
      const result = await interceptGit('--ff-only', 'git reset -q --hard HEAD~; git "$@"', () =>
        fixture.call('merge', { id }),
      );
      assert.deepEqual([codesOf(result), repo.has('secret.txt')], [['base-moved'], false]);
      await assertUntouched({ fixture, repo, id, base });
    });

    it('a switch of branch gets no merge on either', async () => {
      const world = await ready();
      const result = await interceptGit('--ff-only', 'git switch -qc topic; git "$@"', () =>
        world.fixture.call('merge', { id: world.id }),
      );
      assert.deepEqual(codesOf(result), ['base-moved']);
      await assertUntouched(world);
      assert.equal(world.repo.git('rev-parse', 'main'), world.base);
    });

    it('an edit to a file of the merge stays', async () => {
      const { fixture, repo, id, base } = await ready();
      const result = await interceptGit('--ff-only', 'echo mine > a.txt; git "$@"', () =>
        fixture.call('merge', { id }),
      );
      assert.deepEqual(codesOf(result), ['base-dirty']);
      assert.deepEqual(
        [repo.head(), repo.read('a.txt'), repo.git('status', '--porcelain')],
        [base, 'mine\n', ' M a.txt'],
      );
    });

    it('an index.lock is waited for', async () => {
      const { fixture, repo, id } = await ready();
      const script = 'touch .git/index.lock; git "$@"; code=$?; rm .git/index.lock; exit $code';
      await interceptGit('--ff-only', script, () => fixture.must('merge', { id }));
      assert.deepEqual([repo.read('a.txt'), repo.git('status', '--porcelain')], ['theirs\n', '']);
    });
  });

  it('merges one at a time, and reads the status again under the lock', async () => {
    const { fixture, repo, id } = await ready();
    const second = await fixture.completed({ 'c.txt': 'c' });
    const other = await TowerFixture.on(repo);
    const signals = new Folder(scratchFolder());
    fixture.hook(
      'pre-merge-commit',
      `cd '${signals.path}'; touch running; until [ -e go ]; do sleep 0.05; done`,
    );

    const first = fixture.must('merge', { id });
    await eventually('the hook', () => signals.has('running'));
    const [twin, late] = [other.must('merge', { id }), other.call('merge', { id: second.id })];
    await other.abandon(second.id);
    signals.write({ go: '' });
    assert.equal((await twin).mergedCommit, (await first).mergedCommit);
    assert.ok(codesOf(await late).includes('mission-not-completed'));
    assert.equal(repo.git('rev-list', '--merges', '--count', 'main'), '1');
  });

  describe('work that reached the base another way', () => {
    const WAYS = {
      'merged by hand': (repo, branch) => repo.git('merge', '--no-ff', '--no-edit', branch),
      'fast-forwarded': (repo, branch) => repo.git('merge', '--ff-only', branch),
      squashed: (repo, branch) => [repo.git('merge', '--squash', branch), repo.git('commit', '-m', 'Squash')],
      'picked onto a newer base': (repo, branch) => [
        repo.commit({ 'b.txt': 'x' }),
        repo.git('cherry-pick', `HEAD..${branch}`),
      ],
    };
    for (const [way, bring] of Object.entries(WAYS)) {
      it(`is reconciled only once it is completed when ${way}, and can be undone`, async () => {
        const fixture = await TowerFixture.create({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
        const { id, tree, branch, worker } = await fixture.start(['a.txt']);
        tree.commit({ 'a.txt': 'theirs\n' });
        bring(fixture.repo, branch);
        const head = fixture.repo.commit({ 'later.txt': 'later' });

        assert.ok(codesOf(await fixture.call('merge', { id })).includes('mission-not-completed'));
        await fixture.complete({ worker });
        tree.write({ 'a.txt': 'more to come' });
        assert.ok(codesOf(await fixture.call('merge', { id })).includes('worktree-dirty'));
        tree.git('restore', '.');
        assert.equal((await fixture.must('merge', { id })).reconciled, true);
        assert.deepEqual([fixture.repo.head(), (await fixture.mission(id)).status], [head, 'merged']);
        await fixture.must('undo', { id });
        assert.deepEqual([fixture.repo.read('a.txt'), fixture.repo.read('later.txt')], ['a\n', 'later']);
      });
    }

    it('is undone without the part of it that another mission landed', async () => {
      const fixture = await TowerFixture.create({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
      const first = await fixture.completed({ 'a.txt': 'same\n' });
      const second = await fixture.completed({ 'a.txt': 'same\n', 'b.txt': 'own\n' });
      await fixture.must('merge', { id: first.id });
      fixture.repo.commit({ 'b.txt': 'own\n' });
      assert.equal((await fixture.must('merge', { id: second.id })).reconciled, true);
      await fixture.must('undo', { id: second.id });
      assert.deepEqual([fixture.repo.read('a.txt'), fixture.repo.read('b.txt')], ['same\n', 'b\n']);
    });

    it('keeps an earlier mission from being undone while it counts on the same change', async () => {
      const fixture = await TowerFixture.create({ 'a.txt': 'a\n' });
      await fixture.completed({ 'a.txt': 'same\n' });
      await fixture.completed({ 'a.txt': 'same\n', 'b.txt': 'own\n' });
      await fixture.must('land');
      assert.match((await fixture.call('undo', { id: 'M1' })).blockers[0].detail, /what M2 landed: a\.txt/);
      await fixture.must('undo', { id: 'M2' });
      assert.equal(fixture.repo.read('a.txt'), 'same\n');
      await fixture.must('undo', { id: 'M1' });
      assert.equal(fixture.repo.read('a.txt'), 'a\n');
    });

    it('leaves the mission open where later commits change more', async () => {
      const { fixture, repo, id, tree, branch } = await ready();
      repo.git('merge', '--no-ff', '--no-edit', branch);
      tree.commit({ 'more.txt': 'more' });
      assert.deepEqual(codesOf(await fixture.call('merge', { id })), ['stale-base']);
      assert.deepEqual((await fixture.must('land')).landed, [id]);
      assert.equal(repo.read('more.txt'), 'more');
    });

    it('is not seen in a branch that only caught up with the base', async () => {
      const fixture = await TowerFixture.create();
      const { id, tree } = await fixture.start(['src']);
      fixture.repo.commit({ 'b.txt': 'b' });
      tree.git('merge', '--ff-only', 'main');
      assert.deepEqual(codesOf(await fixture.call('merge', { id })), ['mission-not-completed']);
    });
  });

  describe("the user's settings", () => {
    async function landTwo(fixture) {
      const first = await fixture.completed({ 'a.txt': 'one\n' });
      const second = await fixture.start(['sub']);
      second.tree.write({ 'sub/é.txt': 'two\n' });
      assert.deepEqual(codesOf(await fixture.call('complete', { report: 'x' }, second.worker)), [
        'worktree-dirty',
        'nothing-to-merge',
      ]);
      await fixture.must('commit', { message: 'Two' }, second.worker);
      second.tree.write({ 'sub/é.txt': 'three\n' });
      await fixture.must('commit', { message: 'fixup! Two' }, second.worker);
      fixture.repo.git('branch', 'bookmark', `${second.branch}~1`);
      const bookmark = fixture.repo.git('rev-parse', 'bookmark');
      await fixture.complete(second);
      assert.match(
        (await fixture.must('diff', { id: second.id })).patch,
        /^diff --git a\/sub\/é.txt b\/sub\/é.txt\n/,
      );

      fixture.repo.write({ 'README.md': 'edited' });
      assert.deepEqual((await fixture.must('land')).landed, [first.id, second.id]);
      assert.deepEqual(
        ['a.txt', 'sub/é.txt', 'README.md'].map((name) => fixture.repo.read(name)),
        ['one\n', 'three\n', 'edited'],
      );
      assert.equal(fixture.repo.git('rev-list', '--count', 'main'), '6');
      assert.equal(fixture.repo.git('rev-parse', 'bookmark'), bookmark);
    }

    it('change no result', async () => {
      const fixture = await TowerFixture.create();
      const settings = {
        'branch.main.mergeOptions': '-s ours',
        'pull.twohead': 'ours',
        'merge.ff': 'only',
        'merge.autoStash': 'true',
        'rebase.autoSquash': 'true',
        'rebase.updateRefs': 'true',
        'diff.noprefix': 'true',
        'diff.external': 'false',
        'color.ui': 'always',
        'status.showUntrackedFiles': 'no',
        'log.showSignature': 'true',
        'branch.autoSetupMerge': 'always',
      };
      for (const [key, value] of Object.entries(settings)) fixture.repo.git('config', key, value);
      await withEnvironment({ LANGUAGE: 'de', LC_ALL: 'de_DE.UTF-8' }, () => landTwo(fixture));
    });

    it('count for identity from the environment, and not for an inherited GIT_DIR', async () => {
      const { repo, id } = await ready();
      const decoy = createRepository();
      const inherited = {
        GIT_DIR: join(decoy.path, '.git'),
        GIT_INDEX_FILE: join(decoy.path, '.git/index'),
        GIT_WORK_TREE: decoy.path,
        GIT_AUTHOR_NAME: 'From the environment',
        GIT_CONFIG_COUNT: '1',
        GIT_CONFIG_KEY_0: 'user.email',
        GIT_CONFIG_VALUE_0: 'env@example.invalid',
      };
      await withEnvironment(inherited, async () => (await TowerFixture.on(repo)).must('merge', { id }));
      assert.equal(repo.git('log', '-1', '--format=%an %ae'), 'From the environment env@example.invalid');
      assert.deepEqual(
        [decoy.git('rev-list', '--count', 'HEAD'), decoy.git('status', '--porcelain')],
        ['1', ''],
      );
    });
  });
});
