import assert from 'node:assert/strict';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isAlive } from '../../src/platform/process-tree';
import { TERMINAL } from '../../src/tower/model/callers';
import { readSpare, readSpares } from '../../src/tower/store/spare-records';
import { gitHasEnded, runCrashing } from '../support/crash';
import { interceptGit } from '../support/git-shim';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { sweep, SWEPT } from '../support/sweep';
import { failsWith, TowerFixture } from '../support/tower';

const UNTIL_GO = 'until [ -e .git/go ]; do sleep 0.05; done';
const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'mine.txt': 'mine\n' };

async function recover(fixture) {
  await gitHasEnded(fixture);
  assert.deepEqual((await fixture.must('doctor', { fix: true })).problems, []);
}

/** State and git tell the same story. */
async function assertAgreement(fixture) {
  const { missions } = await fixture.must('status');
  const listed =
    fixture.repo.git('worktree', 'list', '--porcelain').match(/(?<=^branch refs\/heads\/)tower\/.*/gm) ?? [];
  assert.deepEqual(listed.sort(), missions.flatMap(({ worktree }) => worktree?.branch ?? []).sort());
  const others = fixture.repo
    .git('worktree', 'list')
    .split('\n')
    .filter((line) => !/[\\/]check-\d /.test(line));
  assert.equal(others.length, listed.length + (await readSpares(fixture.tower.repository)).length + 1);
  const landed = fixture.repo.git('rev-list', '--grep=^Tower-Mission:', 'main').split('\n').filter(Boolean);
  assert.deepEqual(landed.sort(), missions.flatMap(({ mergedCommit }) => mergedCommit ?? []).sort());
  assert.deepEqual(
    missions.flatMap(({ busy }) => busy ?? []),
    [],
  );
  assert.equal(fixture.repo.git('status', '--porcelain'), ' M mine.txt\n?? notes.txt');
  assert.deepEqual(
    [fixture.repo.read('mine.txt'), fixture.repo.read('notes.txt')],
    ['edited\n', 'untracked\n'],
  );
}

function assertReachable(fixture, commit) {
  assert.ok(fixture.repo.git('for-each-ref', '--contains', commit), `${commit} is on no ref`);
}

async function assertWorkIsBack(fixture, files) {
  if (!(await fixture.mission('M1')).undoneBy) await fixture.must('undo', { id: 'M1' });
  const { total, missions } = await fixture.must('status');
  assert.deepEqual([total, missions[0].id, missions[0].status], [2, 'M2', 'active']);
  const tree = new Folder(missions[0].worktree.path);
  assert.deepEqual(
    Object.keys(files).map((name) => tree.read(name)),
    Object.values(files),
  );
}

async function abandonedWithUnsavedWork(fixture) {
  const job = await fixture.completed({ 'a.txt': 'theirs\n' });
  job.tree.write({ 'unsaved.txt': 'unsaved' });
  await fixture.abandon(job.id);
  return job;
}

interface Scenario {
  /** Sets the scene. What it returns is given to `finish`. */
  prepare(fixture: TowerFixture): Promise<unknown>;
  /** The call to crash. */
  call: [name: string, args: object];
  /** In place of `doctor --fix`. */
  recover?(fixture: TowerFixture): Promise<unknown>;
  /** Finishes the job, and looks at the result. */
  finish(fixture: TowerFixture, facts?): Promise<void>;
}

const SCENARIOS: Record<string, Scenario> = {
  spawn: {
    prepare: (fixture) => fixture.plan(['a.txt']),
    call: ['spawn', { id: 'M1', runtime: 'manual' }],
    async finish(fixture) {
      const { worktree } = await fixture.mission('M1');
      if (!worktree) assert.equal(fixture.repo.git('branch', '--list', 'tower/*'), '');
      const { tree } = await fixture.spawn('M1', { takeover: true });
      assert.deepEqual([tree.read('a.txt'), tree.git('status', '--porcelain')], ['a\n', '']);
    },
  },
  'spawn from a spare': {
    async prepare(fixture) {
      fixture.configure({ 'worktrees.spares': 1 });
      await fixture.plan(['a.txt']);
      const host = await fixture.tower.host({ runtimes: {}, mcpUrl: '' });
      await eventually(
        'the spare',
        async () => (await readSpare(fixture.tower.repository, 'M1'))?.stage === 'ready',
      );
      await host.stop();
      fixture.repo.commit({ 'b.txt': 'moved\n' });
    },
    call: ['spawn', { id: 'M1', runtime: 'manual' }],
    async finish(fixture) {
      const { tree, branch } = await fixture.spawn('M1', { takeover: true });
      assert.deepEqual(
        [tree.read('b.txt'), tree.git('status', '--porcelain', '--branch')],
        ['moved\n', `## ${branch}`],
      );
    },
  },
  rebase: {
    async prepare(fixture) {
      const job = await fixture.completed({ 'a.txt': 'theirs\n' });
      fixture.repo.commit({ 'b.txt': 'moved\n' });
      return { ...job, tip: job.tree.head() };
    },
    call: ['rebase', { id: 'M1' }],
    async finish(fixture, { tip, tree }) {
      assertReachable(fixture, tip);
      assert.equal(tree.git('status', '--porcelain'), '');
      await fixture.must('land');
      assert.deepEqual([fixture.repo.read('a.txt'), fixture.repo.read('b.txt')], ['theirs\n', 'moved\n']);
    },
  },
  merge: {
    prepare: (fixture) => fixture.completed({ 'a.txt': 'theirs\n', 'new.txt': 'new' }),
    call: ['merge', { id: 'M1' }],
    async finish(fixture) {
      await fixture.must('merge', { id: 'M1' });
      assert.equal(fixture.repo.read('a.txt'), 'theirs\n');
    },
  },
  teardown: {
    prepare: abandonedWithUnsavedWork,
    call: ['teardown', { force: true }],
    async finish(fixture, { tree }) {
      await fixture.must('teardown', { force: true });
      assert.equal(existsSync(tree.path) || existsSync(`${tree.path}.removing`), false);
      await assertWorkIsBack(fixture, { 'a.txt': 'theirs\n', 'unsaved.txt': 'unsaved' });
    },
  },
  'undo of a merge': {
    async prepare(fixture) {
      await fixture.completed({ 'a.txt': 'theirs\n' });
      await fixture.must('merge', { id: 'M1' });
    },
    call: ['undo', { id: 'M1' }],
    async finish(fixture) {
      await assertWorkIsBack(fixture, { 'a.txt': 'theirs\n' });
      assert.deepEqual(
        [fixture.repo.read('a.txt'), fixture.repo.git('rev-list', '--count', '--first-parent', 'main')],
        ['a\n', '3'],
      );
    },
  },
  'undo of an abandonment': {
    async prepare(fixture) {
      await abandonedWithUnsavedWork(fixture);
      await fixture.must('teardown', { force: true });
    },
    call: ['undo', { id: 'M1' }],
    finish: (fixture) => assertWorkIsBack(fixture, { 'a.txt': 'theirs\n', 'unsaved.txt': 'unsaved' }),
  },
  'a squash onto a base that is not checked out, with set-up, a hook and a check': {
    async prepare(fixture) {
      await fixture.completed({ 'a.txt': 'theirs\n' });
      fixture.repo.commit({ 'b.txt': 'moved\n' });
      fixture.repo.git('switch', '-c', 'mine');
      fixture.hook('commit-msg', 'test -e installed');
      fixture.configure({
        merge: { strategy: 'squash', requireCheckout: false },
        'worktrees.setup': ['touch installed'],
        'checks.commands': ['test -e installed'],
      });
    },
    call: ['land', {}],
    recover: (fixture) => fixture.must('land'),
    async finish({ repo }) {
      assert.deepEqual(
        [repo.git('show', 'main:a.txt', 'main:b.txt'), repo.read('a.txt')],
        ['theirs\nmoved', 'a\n'],
      );
    },
  },
  'a landing by rebase that makes a lockfile again': {
    async prepare(fixture) {
      const job = await fixture.start(['a.txt']);
      // A replayed commit gets no trailer, and the trailer is how the test finds a landing.
      job.tree.commit({ 'a.txt': 'theirs\n', 'yarn.lock': 'theirs\n' }, 'Work\n\nTower-Mission: M1');
      await fixture.complete(job);
      fixture.repo.commit({ 'b.txt': 'moved\n', 'yarn.lock': 'moved\n' });
      fixture.configure({
        merge: { strategy: 'rebase', regenerate: { 'yarn.lock': 'cat a.txt b.txt > yarn.lock' } },
      });
    },
    call: ['land', {}],
    recover: (fixture) => fixture.must('land'),
    async finish({ repo }) {
      assert.deepEqual(
        [repo.read('yarn.lock'), repo.git('rev-list', '--count', 'main')],
        ['theirs\nmoved\n', '3'],
      );
    },
  },
  'a batched landing': {
    async prepare(fixture) {
      fixture.configure({ checks: { commands: ['exit 0'], batch: true } });
      await fixture.completed({ 'a.txt': 'one\n' });
      await fixture.completed({ 'b.txt': 'two\n' });
    },
    call: ['land', {}],
    // Landing again is all that it takes, even while the git of the killed process still runs.
    recover: (fixture) => fixture.must('land'),
    async finish(fixture) {
      assert.deepEqual([fixture.repo.read('a.txt'), fixture.repo.read('b.txt')], ['one\n', 'two\n']);
      assert.deepEqual((await fixture.must('doctor')).problems, []);
    },
  },
};

async function scene(prepare) {
  const fixture = await TowerFixture.create(FILES);
  const facts = await prepare(fixture);
  fixture.repo.write({ 'mine.txt': 'edited\n', 'notes.txt': 'untracked\n' });
  return { fixture, facts };
}

describe('a process killed', () => {
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    it(`in ${name} loses nothing, at ${SWEPT}`, async function () {
      this.timeout(600_000);
      const { fixture, facts } = await scene(scenario.prepare);
      const [world, pristine] = [dirname(fixture.repo.path), join(scratchFolder(), 'pristine')];
      cpSync(world, pristine, { recursive: true });
      const { steps, result } = await runCrashing(fixture, 0, ...scenario.call);
      assert.ok(result.ok && steps >= 5, JSON.stringify({ steps, result }));

      for (const step of sweep(Array.from({ length: steps }, (_, index) => index + 1))) {
        rmSync(world, { recursive: true });
        cpSync(pristine, world, { recursive: true });
        try {
          assert.equal(await runCrashing(fixture, step, ...scenario.call), 'killed');
          await (scenario.recover ?? recover)(fixture);
          await assertAgreement(fixture);
          await scenario.finish(fixture, facts);
        } catch (cause) {
          throw new Error(`Killed at step ${step} of ${steps}: ${cause.message}`, { cause });
        }
      }
    });
  }

  /** Tower names a child in its locks just after starting it. This waits for that, and sets `lock`. */
  const lockNaming = (child: string) => `state="$(git rev-parse --git-common-dir)/dsh-tower"
    until lock=$(grep -hs "\\"child\\":{\\"pid\\":${child}," "$state/git.lock" "$state/locks/"*.lock); test "$lock"
    do sleep 0.02; done`;

  /** The hook kills Tower, which holds the lock, and then does `rest`. */
  const killTower = (rest) =>
    `${lockNaming('$PPID')}\nkill -9 $(echo "$lock" | head -n 1 | grep -o '^{"pid":[0-9]*' | cut -d: -f2)\n${rest}`;

  /** Git has written the files and the index by the time that it asks this hook to let the base move. */
  const beforeTheBaseMoves = (fixture, rest) =>
    fixture.hook(
      'reference-transaction',
      `test "$1" = prepared && grep -q refs/heads/main || exit 0\nrm "$0"\n${killTower(rest)}`,
    );

  async function killedWithGitMidway() {
    const { fixture } = await scene(SCENARIOS.merge.prepare);
    const refLocks = '.git/HEAD.lock .git/refs/heads/main.lock .git/reftable/tables.list.lock';
    beforeTheBaseMoves(fixture, `kill -9 $PPID; rm -f ${refLocks}; touch .git/hook-ended`);
    assert.equal(await runCrashing(fixture, 0, 'merge', { id: 'M1' }), 'killed');
    await eventually('the hook to end', () => fixture.repo.has('.git/hook-ended'));
    assert.match(fixture.repo.git('status', '--porcelain'), /^M {2}a\.txt/);
    return fixture;
  }

  it('along with git, in the middle of a merge, gets its checkout back', async () => {
    const fixture = await killedWithGitMidway();
    await recover(fixture);
    await assertAgreement(fixture);
    await SCENARIOS.merge.finish(fixture);
  });

  it('along with git, in the middle of a rebase, keeps what was edited since', async () => {
    const { fixture, facts } = await scene(SCENARIOS.rebase.prepare);
    const hook = fixture.hook('post-checkout', killTower('kill -9 $PPID'));
    assert.equal(await runCrashing(fixture, 0, 'rebase', { id: 'M1' }), 'killed');
    rmSync(hook);
    facts.tree.write({ 'mine.txt': 'edited since', 'since.txt': 'new' });
    await recover(fixture);
    await assertAgreement(fixture);
    assert.deepEqual(
      [facts.tree.head(), facts.tree.git('status', '--porcelain')],
      [facts.tip, ' M mine.txt\n?? since.txt'],
    );
  });

  it('is not repaired while its git still runs', async () => {
    const { fixture } = await scene(SCENARIOS.merge.prepare);
    beforeTheBaseMoves(fixture, UNTIL_GO);
    await runCrashing(fixture, 0, 'merge', { id: 'M1' });
    assert.deepEqual(
      (await fixture.must('doctor', { fix: true })).problems.map(({ code }) => code),
      ['git-still-running'],
    );
    await failsWith(fixture.abandon('M1'), 'workspace-busy');
    fixture.repo.write({ '.git/go': '' });
    await recover(fixture);
    await assertAgreement(fixture);
  });

  it('is repaired by one doctor when its git ends during the repair', async () => {
    const { fixture } = await scene(SCENARIOS.merge.prepare);
    beforeTheBaseMoves(fixture, UNTIL_GO);
    await runCrashing(fixture, 0, 'merge', { id: 'M1' });
    const { pid } = JSON.parse(fixture.stateDir.read('git.lock')).child;
    // Doctor asks git for the branches only after it has found the lock still in use.
    const endGit = `touch .git/go; while ps -o stat= -p ${pid} | grep -qv Z; do sleep 0.02; done; git "$@"`;
    const { problems } = await interceptGit('for-each-ref', endGit, () =>
      fixture.must('doctor', { fix: true }),
    );
    assert.deepEqual(problems, []);
    await assertAgreement(fixture);
  });

  it('is followed by a landing that waits for its git, and then finishes its work', async () => {
    const { fixture } = await scene(SCENARIOS.merge.prepare);
    beforeTheBaseMoves(fixture, UNTIL_GO);
    await runCrashing(fixture, 0, 'land', {});
    const onProgress = (text) => /^Waiting for git/.test(text) && fixture.repo.write({ '.git/go': '' });
    assert.deepEqual((await fixture.call('land', {}, TERMINAL, { onProgress })).landed, ['M1']);
    assert.deepEqual((await fixture.must('doctor')).problems, []);
    await assertAgreement(fixture);
  });

  it('leaves no check running once its worktree is torn down', async () => {
    const { fixture } = await scene(SCENARIOS.merge.prepare);
    const pids = new Folder(scratchFolder());
    fixture.configure({
      'checks.commands': [
        `sleep 600 & echo $! > '${pids.path}/pid'; ${lockNaming('$$')}; kill -9 $PPID; wait`,
      ],
    });
    assert.equal(await runCrashing(fixture, 0, 'check', { id: 'M1' }), 'killed');
    assert.equal(isAlive(Number(pids.read('pid'))), true);
    await fixture.abandon('M1');
    assert.equal((await fixture.must('teardown')).decisions[0].action, 'removed');
    assert.equal(isAlive(Number(pids.read('pid'))), false);
  });

  it('leaves alone the commit with which the user concluded its merge', async () => {
    const fixture = await killedWithGitMidway();
    fixture.repo.git('commit', '--message', 'By hand');
    const theirs = fixture.repo.head();
    await recover(fixture);
    assert.deepEqual([fixture.repo.head(), (await fixture.mission('M1')).mergedCommit], [theirs, theirs]);
  });

  it('leaves alone a conflict that the user has got into since', async () => {
    const fixture = await killedWithGitMidway();
    const { repo } = fixture;
    repo.git('reset', '--hard');
    const picked = repo.commit({ 'a.txt': 'one\n' });
    repo.commit({ 'a.txt': 'two\n' });
    assert.throws(() => repo.git('cherry-pick', picked));
    await recover(fixture);
    assert.deepEqual(
      [repo.git('status', '--porcelain'), (await fixture.mission('M1')).status],
      ['UU a.txt', 'completed'],
    );
  });
});
