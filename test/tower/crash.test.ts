import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { isAlive } from '../../src/platform/process-tree';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { failsWith, Yard } from '../support/tower';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'mine.txt': 'mine\n' };
const program = join(scratchFolder(), 'crashing-tower.js');

async function runChild(yard, step, name, args) {
  const child = spawn(process.execPath, [program, String(step), name, JSON.stringify(args)], {
    cwd: yard.repo.path,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await once(child, 'close');
  return output ? JSON.parse(output) : 'killed';
}

function recover(yard) {
  return eventually('recovery', async () => {
    const { problems } = await yard.must('doctor', { fix: true });
    const lasting = problems.filter(
      ({ code }) => !['git-still-running', 'stale-lock', 'interrupted'].includes(code),
    );
    assert.deepEqual(lasting, []);
    return problems.length === 0;
  });
}

/** State and git tell the same story. */
async function assertAgreement(yard) {
  const { missions } = await yard.must('status');
  const listed =
    yard.repo.git('worktree', 'list', '--porcelain').match(/(?<=^branch refs\/heads\/)tower\/.*/gm) ?? [];
  assert.deepEqual(listed.sort(), missions.flatMap(({ worktree }) => worktree?.branch ?? []).sort());
  assert.equal(yard.repo.git('worktree', 'list').split('\n').length, listed.length + 1);
  const merges = yard.repo.git('rev-list', '--merges', '--first-parent', 'main').split('\n').filter(Boolean);
  assert.deepEqual(merges.sort(), missions.flatMap(({ mergedCommit }) => mergedCommit ?? []).sort());
  assert.deepEqual(
    missions.flatMap(({ busy }) => busy ?? []),
    [],
  );
  assert.equal(yard.repo.git('status', '--porcelain'), ' M mine.txt\n?? notes.txt');
  assert.deepEqual([yard.repo.read('mine.txt'), yard.repo.read('notes.txt')], ['edited\n', 'untracked\n']);
}

function assertReachable(yard, commit) {
  assert.ok(yard.repo.git('for-each-ref', '--contains', commit), `${commit} is on no ref`);
}

async function assertWorkIsBack(yard, files) {
  if (!(await yard.mission('M1')).undoneBy) await yard.must('undo', { id: 'M1' });
  const { total, missions } = await yard.must('status');
  assert.deepEqual([total, missions[0].id, missions[0].status], [2, 'M2', 'active']);
  const tree = new Folder(missions[0].worktree.path);
  assert.deepEqual(
    Object.keys(files).map((name) => tree.read(name)),
    Object.values(files),
  );
}

async function abandonedWithUnsavedWork(yard) {
  const job = await yard.completed({ 'a.txt': 'theirs\n' });
  job.tree.write({ 'unsaved.txt': 'unsaved' });
  await yard.abandon(job.id);
  return job;
}

/** Each scenario sets a scene, names the call to crash, and then finishes the job and looks at the result. */
const SCENARIOS = {
  spawn: {
    prepare: (yard) => yard.plan(['a.txt']),
    call: ['spawn', { id: 'M1', runtime: 'manual' }],
    async finish(yard) {
      const { worktree } = await yard.mission('M1');
      if (!worktree) assert.equal(yard.repo.git('branch', '--list', 'tower/*'), '');
      const { tree } = await yard.spawn('M1', { takeover: true });
      assert.deepEqual([tree.read('a.txt'), tree.git('status', '--porcelain')], ['a\n', '']);
    },
  },
  rebase: {
    async prepare(yard) {
      const job = await yard.completed({ 'a.txt': 'theirs\n' });
      yard.repo.commit({ 'b.txt': 'moved\n' });
      return { ...job, tip: job.tree.head() };
    },
    call: ['rebase', { id: 'M1' }],
    async finish(yard, { tip, tree }) {
      assertReachable(yard, tip);
      assert.equal(tree.git('status', '--porcelain'), '');
      await yard.must('land');
      assert.deepEqual([yard.repo.read('a.txt'), yard.repo.read('b.txt')], ['theirs\n', 'moved\n']);
    },
  },
  merge: {
    prepare: (yard) => yard.completed({ 'a.txt': 'theirs\n', 'new.txt': 'new' }),
    call: ['merge', { id: 'M1' }],
    async finish(yard) {
      await yard.must('merge', { id: 'M1' });
      assert.equal(yard.repo.read('a.txt'), 'theirs\n');
    },
  },
  teardown: {
    prepare: abandonedWithUnsavedWork,
    call: ['teardown', { force: true }],
    async finish(yard, { tree }) {
      await yard.must('teardown', { force: true });
      assert.equal(existsSync(tree.path) || existsSync(`${tree.path}.removing`), false);
      await assertWorkIsBack(yard, { 'a.txt': 'theirs\n', 'unsaved.txt': 'unsaved' });
    },
  },
  'undo of a merge': {
    async prepare(yard) {
      await yard.completed({ 'a.txt': 'theirs\n' });
      await yard.must('merge', { id: 'M1' });
    },
    call: ['undo', { id: 'M1' }],
    async finish(yard) {
      await assertWorkIsBack(yard, { 'a.txt': 'theirs\n' });
      assert.deepEqual(
        [yard.repo.read('a.txt'), yard.repo.git('rev-list', '--count', '--first-parent', 'main')],
        ['a\n', '3'],
      );
    },
  },
  'undo of an abandonment': {
    async prepare(yard) {
      await abandonedWithUnsavedWork(yard);
      await yard.must('teardown', { force: true });
    },
    call: ['undo', { id: 'M1' }],
    finish: (yard) => assertWorkIsBack(yard, { 'a.txt': 'theirs\n', 'unsaved.txt': 'unsaved' }),
  },
  'a batched landing': {
    async prepare(yard) {
      yard.configure({ checks: { commands: ['exit 0'], batch: true } });
      await yard.completed({ 'a.txt': 'one\n' });
      await yard.completed({ 'b.txt': 'two\n' });
    },
    call: ['land', {}],
    // Landing again is all that it should take.
    recover: (yard) =>
      eventually('the landing', () =>
        yard.call('land').then(
          ({ ok }) => ok,
          () => false,
        ),
      ),
    async finish(yard) {
      assert.deepEqual([yard.repo.read('a.txt'), yard.repo.read('b.txt')], ['one\n', 'two\n']);
      assert.deepEqual((await yard.must('doctor')).problems, []);
    },
  },
};

async function scene(prepare) {
  const yard = await Yard.create(FILES);
  const facts = await prepare(yard);
  yard.repo.write({ 'mine.txt': 'edited\n', 'notes.txt': 'untracked\n' });
  return { yard, facts };
}

describe('a process killed', () => {
  before(() => {
    const entryPoints = [join(__dirname, '../support/crashing-tower.ts')];
    buildSync({
      entryPoints,
      outfile: program,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      loader: { '.md': 'text' },
    });
  });

  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    it(`at each step of ${name} loses nothing`, async function () {
      this.timeout(600_000);
      const { yard, facts } = await scene(scenario.prepare);
      const [world, pristine] = [dirname(yard.repo.path), join(scratchFolder(), 'pristine')];
      cpSync(world, pristine, { recursive: true });
      const { steps, result } = await runChild(yard, 0, ...scenario.call);
      assert.ok(result.ok && steps >= 5, JSON.stringify({ steps, result }));

      for (let step = 1; step <= steps; step++) {
        rmSync(world, { recursive: true });
        cpSync(pristine, world, { recursive: true });
        try {
          assert.equal(await runChild(yard, step, ...scenario.call), 'killed');
          await (scenario.recover ?? recover)(yard);
          await assertAgreement(yard);
          await scenario.finish(yard, facts);
        } catch (cause) {
          throw new Error(`Killed at step ${step} of ${steps}: ${cause.message}`, { cause });
        }
      }
    });
  }

  /** Tower names a child in its locks just after starting it. This waits for that, and sets `lock`. */
  const lockNaming = (child: string) => `state="$(git rev-parse --git-common-dir)/dsh-tower"
    until lock=$(grep -hs "\\"child\\":{\\"pid\\":${child}," "$state/git.lock" "$state/locks/M1.lock"); test "$lock"
    do sleep 0.02; done`;

  /** The hook kills Tower, which holds the lock, and then does `rest`. */
  const killTower = (rest) =>
    `${lockNaming('$PPID')}\nkill -9 $(echo "$lock" | grep -o '^{"pid":[0-9]*' | cut -d: -f2)\n${rest}`;

  it('along with git, in the middle of a merge, gets its checkout back', async () => {
    const { yard } = await scene(SCENARIOS.merge.prepare);
    const hook = yard.hook('pre-merge-commit', killTower('kill -9 $PPID'));
    assert.equal(await runChild(yard, 0, 'merge', { id: 'M1' }), 'killed');
    assert.match(yard.repo.git('status', '--porcelain'), /^M {2}a\.txt/);
    await recover(yard);
    await assertAgreement(yard);
    rmSync(hook);
    await SCENARIOS.merge.finish(yard);
  });

  it('along with git, in the middle of a rebase, keeps what was edited since', async () => {
    const { yard, facts } = await scene(SCENARIOS.rebase.prepare);
    const hook = yard.hook('post-commit', killTower('kill -9 $PPID'));
    assert.equal(await runChild(yard, 0, 'rebase', { id: 'M1' }), 'killed');
    rmSync(hook);
    facts.tree.write({ 'mine.txt': 'edited since', 'since.txt': 'new' });
    await recover(yard);
    await assertAgreement(yard);
    assert.deepEqual(
      [facts.tree.head(), facts.tree.git('status', '--porcelain')],
      [facts.tip, ' M mine.txt\n?? since.txt'],
    );
  });

  it('is not repaired while its git still runs', async () => {
    const { yard } = await scene(SCENARIOS.merge.prepare);
    yard.hook('pre-merge-commit', killTower('until [ -e .git/go ]; do sleep 0.05; done'));
    await runChild(yard, 0, 'merge', { id: 'M1' });
    assert.deepEqual(
      (await yard.must('doctor', { fix: true })).problems.map(({ code }) => code),
      ['git-still-running'],
    );
    await failsWith(yard.abandon('M1'), 'workspace-busy');
    yard.repo.write({ '.git/go': '' });
    await recover(yard);
    await assertAgreement(yard);
  });

  it('leaves no check running once its worktree is torn down', async () => {
    const { yard } = await scene(SCENARIOS.merge.prepare);
    const pids = new Folder(scratchFolder());
    yard.configure({
      'checks.commands': [
        `sleep 600 & echo $! > '${pids.path}/pid'; ${lockNaming('$$')}; kill -9 $PPID; wait`,
      ],
    });
    assert.equal(await runChild(yard, 0, 'check', { id: 'M1' }), 'killed');
    assert.equal(isAlive(Number(pids.read('pid'))), true);
    await yard.abandon('M1');
    assert.equal((await yard.must('teardown')).decisions[0].action, 'removed');
    assert.equal(isAlive(Number(pids.read('pid'))), false);
  });

  it('leaves alone the commit with which the user concluded its merge', async () => {
    const { yard } = await scene(SCENARIOS.merge.prepare);
    const hook = yard.hook('commit-msg', killTower('kill -9 $PPID'));
    await runChild(yard, 0, 'merge', { id: 'M1' });
    rmSync(hook);
    yard.repo.git('commit', '--all', '--no-edit');
    const theirs = yard.repo.head();
    await recover(yard);
    assert.deepEqual([yard.repo.head(), (await yard.mission('M1')).mergedCommit], [theirs, theirs]);
  });

  it('leaves alone a conflict that the user has got into since', async () => {
    const { yard } = await scene(SCENARIOS.merge.prepare);
    const { repo } = yard;
    yard.hook('pre-merge-commit', killTower('kill -9 $PPID'));
    await runChild(yard, 0, 'merge', { id: 'M1' });
    repo.git('reset', '--hard');
    const picked = repo.commit({ 'a.txt': 'one\n' });
    repo.commit({ 'a.txt': 'two\n' });
    assert.throws(() => repo.git('cherry-pick', picked));
    await recover(yard);
    assert.deepEqual(
      [repo.git('status', '--porcelain'), (await yard.mission('M1')).status],
      ['UU a.txt', 'completed'],
    );
  });
});
