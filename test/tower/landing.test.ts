import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../src/platform/process-tree';
import { TERMINAL } from '../../src/tower/callers';
import { suggestCommands } from '../../src/tower/config/suggestions';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, Yard } from '../support/tower';

/** The check counts its runs, and fails on a file called `bad`, or on `left` and `right` together. */
async function withChecks(settings = {}) {
  const tally = new Folder(scratchFolder());
  tally.write({ runs: '' });
  const script = `const { appendFileSync, existsSync: has } = require('fs');
    appendFileSync(${JSON.stringify(join(tally.path, 'runs'))}, 'x');
    if (has('bad') || (has('left') && has('right'))) { console.log('the tests are red'); process.exit(1); }`;
  const yard = await Yard.create(
    { 'check.cjs': script },
    { 'checks.commands': ['node check.cjs'], ...settings },
  );
  return { yard, runs: () => tally.read('runs').length };
}

async function completeAll(yard, names) {
  const jobs = [];
  for (const name of names) jobs.push(await yard.completed({ [name]: name }));
  return jobs;
}

const EIGHT = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const failures = ({ failed }) => failed.map((each) => [each.missionId, ...codesOf(each)]);

describe('landing', () => {
  for (const batch of [false, true]) {
    describe(batch ? 'in a batch' : 'one by one', () => {
      it('lands eight missions with one call, each as its own two-parent commit', async () => {
        const { yard, runs } = await withChecks({ 'checks.batch': batch });
        const jobs = await completeAll(yard, EIGHT);
        let previous = yard.repo.head();
        yard.repo.write({ 'notes.txt': 'mine' });
        assert.deepEqual(
          (await yard.must('land')).landed,
          jobs.map(({ id }) => id),
        );
        for (const { id, tree } of jobs) {
          const { mergedCommit } = await yard.mission(id);
          assert.deepEqual(yard.parentsOf(mergedCommit), [previous, tree.head()]);
          previous = mergedCommit;
        }
        assert.deepEqual(
          [yard.repo.head(), runs(), yard.repo.git('status', '--porcelain')],
          [previous, batch ? 1 : 8, '?? notes.txt'],
        );
        assert.equal(yard.repo.git('worktree', 'list').split('\n').length, 9);
      });

      it('sends back the second of two that fail together, with the output', async () => {
        const { yard } = await withChecks({ 'checks.batch': batch });
        const [left, right] = await completeAll(yard, ['left', 'right']);
        for (const { id } of [left, right]) await yard.must('check', { id });
        const result = await yard.call('land');
        assert.deepEqual(
          [result.ok, result.landed, failures(result)],
          [false, [left.id], [[right.id, 'checks-failed']]],
        );
        assert.deepEqual(
          [yard.repo.has('left'), yard.repo.has('right'), (await yard.mission(right.id)).status],
          [true, false, 'active'],
        );
        assert.match((await yard.must('inbox', {}, right.worker)).messages[0].body, /the tests are red/);
      });

      it('finds one bad mission among eight, and the base never points at it', async () => {
        const { yard } = await withChecks({ 'checks.batch': batch });
        await completeAll(yard, EIGHT.with(3, 'bad'));
        const result = await yard.call('land');
        assert.deepEqual([result.landed.length, failures(result)], [7, [['M4', 'checks-failed']]]);
        for (const commit of yard.repo.git('reflog', '--format=%H', 'main').split('\n')) {
          assert.equal(yard.repo.git('ls-tree', commit, 'bad'), '');
        }
      });

      it('goes in dependency order, and sets a failure aside with its dependants', async () => {
        const { yard } = await withChecks({ 'checks.batch': batch });
        const drafts = [
          { title: 'After the good one', scope: ['a'], deps: ['good'] },
          { title: 'Good', scope: ['b'], key: 'good' },
          { title: 'Strays', scope: ['elsewhere'], key: 'stray' },
          { title: 'After the stray', scope: ['d'], deps: ['stray'] },
        ];
        for (const [index, { id }] of (await yard.must('plan', { missions: drafts })).missions.entries()) {
          const job = await yard.spawn(id);
          job.tree.commit({ [EIGHT[index]]: 'x' });
          await yard.complete(job);
        }
        const result = await yard.call('land');
        assert.deepEqual(
          [result.landed, failures(result)],
          [
            ['M2', 'M1'],
            [
              ['M3', 'out-of-scope'],
              ['M4', 'deps-unmerged'],
            ],
          ],
        );
      });

      it('blocks the one that conflicts, and lands the rest', async () => {
        const { yard } = await withChecks({ 'checks.batch': batch });
        await yard.completed({ same: 'one' });
        await yard.completed({ same: 'two' });
        await yard.completed({ other: 'x' });
        const result = await yard.call('land');
        assert.deepEqual([result.landed, failures(result)], [['M1', 'M3'], [['M2', 'rebase-conflict']]]);
        assert.equal((await yard.mission('M2')).status, 'blocked');
      });
    });
  }

  it('does not land a batch whose base or missions changed during the check', async () => {
    const signals = new Folder(scratchFolder());
    const command = `cd '${signals.path}'; touch running; until [ -e go ]; do sleep 0.05; done`;
    const yard = await Yard.create(undefined, { checks: { commands: [command], batch: true } });
    await completeAll(yard, ['a', 'b']);
    const landing = yard.call('land');
    await eventually('the check', () => signals.has('running'));
    await yard.abandon('M2');
    const mine = yard.repo.commit({ mine: 'mine' });
    signals.write({ go: '' });
    assert.deepEqual((await landing).landed, ['M1']);
    assert.deepEqual([yard.parentsOf('main')[0], yard.repo.has('b')], [mine, false]);
  });

  it('can be cancelled between steps, and finished later', async () => {
    const yard = await Yard.create();
    await completeAll(yard, ['a', 'b']);
    const controller = new AbortController();
    const result = await yard.call('land', {}, TERMINAL, {
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    assert.deepEqual([result.landed, failures(result)], [['M1'], [['M2', 'cancelled']]]);
    assert.deepEqual((await yard.must('land')).landed, ['M2']);
  });
});

describe('checks', () => {
  it('run once for a tree that passed, and again for other commands', async () => {
    const { yard, runs } = await withChecks();
    const { id, tree } = await yard.completed({ a: 'a' });
    assert.equal((await yard.must('check', { id })).cached, false);
    tree.git('commit', '--amend', '-m', 'The same tree');
    assert.deepEqual([(await yard.must('check', { id })).cached, runs()], [true, 1]);
    yard.configure({ 'checks.commands': ['node check.cjs', 'exit 0'] });
    assert.deepEqual(await yard.gates(id), ['checks-missing']);
  });

  it('give no receipt for uncommitted work, or for a run that changed tracked files', async () => {
    const yard = await Yard.create(undefined, { 'checks.commands': ['echo formatted > README.md'] });
    const { id, tree } = await yard.completed({ a: 'a' });
    assert.deepEqual((await yard.call('check', { id })).blockers[0].files, ['README.md']);
    assert.deepEqual(codesOf(await yard.call('check', { id })), ['worktree-dirty']);
    tree.git('restore', '.');
    assert.deepEqual(await yard.gates(id), ['checks-missing']);
  });

  it('do not run on edits that are hidden from git', async () => {
    const { yard, runs } = await withChecks();
    const { id, tree } = await yard.completed({ bad: '' });
    tree.git('update-index', '--assume-unchanged', 'check.cjs');
    tree.write({ 'check.cjs': '' });
    assert.deepEqual([codesOf(await yard.call('check', { id })), runs()], [['worktree-dirty'], 0]);
  });

  it('do not send a mission back for the files that they leave', async () => {
    const yard = await Yard.create(undefined, { 'checks.commands': ['echo ok > junit.xml'] });
    const { id } = await yard.completed({ a: 'a' });
    assert.match((await yard.call('land')).blockers[0].remedy, /\.gitignore/);
    assert.equal((await yard.mission(id)).status, 'completed');
  });

  it('come after a new set-up when the base has changed a lockfile', async () => {
    const commands = {
      'worktrees.setup': ['git hash-object yarn.lock > installed'],
      'checks.commands': ['git hash-object yarn.lock | cmp - installed'],
    };
    const yard = await Yard.create({ 'yarn.lock': 'v1', '.gitignore': 'installed' }, commands);
    const { id } = await yard.completed({ a: 'a' });
    yard.repo.commit({ 'yarn.lock': 'v2' });
    assert.deepEqual((await yard.must('land')).landed, [id]);
  });

  it('keep the start and the end of a long log', async () => {
    const command = `node -e "console.log('first'); console.log('x'.repeat(5e6)); console.log('last'); process.exitCode = 1"`;
    const yard = await Yard.create(undefined, { 'checks.commands': [command] });
    const { id } = await yard.completed({ a: 'a' });
    assert.match((await yard.call('check', { id })).blockers[0].detail, /exited with 1[^]*last$/);
    assert.ok(statSync(yard.tower.logFile(id, 'checks')).size < 1.1 * 2 ** 20);
    assert.match((await yard.tower.missionDetail(id)).logs.checks, /\nfirst\n[^]*bytes left out[^]*last\n$/);
  });

  for (const [key, operation, args] of [
    ['checks.commands', 'check', {}],
    ['worktrees.setup', 'spawn', { runtime: 'manual' }],
  ]) {
    describe(`no process of ${key} survives`, () => {
      /** Starts a command with a child that ignores SIGTERM, and one that leaves the process group. */
      async function running(settings = {}, options = {}, ending = 'wait') {
        const yard = await Yard.create();
        const id = operation === 'check' ? (await yard.completed({ a: 'a' })).id : await yard.plan(['a']);
        const notes = new Folder(scratchFolder());
        const daemon = `node -p "const c = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); String(c.pid)"`;
        const command = `(trap '' TERM; sleep 600) & echo $$ $! $(${daemon}) > '${notes.path}/all'; mv '${notes.path}/all' '${notes.path}/pids'; ${ending}`;
        yard.configure({ [key]: [command], ...settings });
        const result = yard.call(operation, { id, ...args }, TERMINAL, options);
        await eventually('the command', () => notes.has('pids'));
        return {
          yard,
          id,
          result,
          survivors: () => notes.read('pids').trim().split(' ').map(Number).filter(isAlive),
        };
      }

      it('a timeout', async () => {
        const { result, survivors } = await running({ 'checks.timeoutMs': 4000 });
        assert.match((await result).blockers[0].detail, /timed out/);
        assert.deepEqual(survivors(), []);
      });

      it('a cancel', async () => {
        const controller = new AbortController();
        const { result, survivors } = await running({}, { signal: controller.signal });
        assert.equal(survivors().length, 3);
        controller.abort();
        assert.deepEqual([codesOf(await result), survivors()], [['cancelled'], []]);
      });

      it('a teardown from elsewhere', async () => {
        const { yard, id, result, survivors } = await running();
        const other = await Yard.on(yard.repo);
        await other.abandon(id);
        assert.equal((await other.must('teardown')).decisions[0].action, 'removed');
        assert.deepEqual([survivors(), codesOf(await result)], [[], ['cancelled']]);
      });

      it('its own end', async () => {
        const { result, survivors } = await running({}, {}, 'exit 0');
        assert.deepEqual([(await result).ok, survivors()], [true, []]);
      });
    });
  }
});

describe('set-up', () => {
  it('copies the named ignored files and no others, and gives the commands their port', async () => {
    const setup = `node -e "require('fs').writeFileSync('port.out', process.env.TOWER_PORT)"`;
    const yard = await Yard.create(
      { '.gitignore': '.env*\n*.out\nsecrets\n' },
      { worktrees: { copy: ['.env', 'notes.txt'], setup: [setup] } },
    );
    yard.repo.write({ '.env': 'A=1', '.env.prod': 'no', 'notes.txt': 'not ignored', 'secrets/dev/key': 'k' });
    yard.repo.write({ '.worktreeinclude': Buffer.from('\ufeff# keys\r\nsecrets\\dev\r\n', 'utf16le') });
    const { id, tree } = await yard.start(['src']);
    assert.deepEqual(
      ['.env', 'secrets/dev/key', '.env.prod', 'notes.txt'].map((name) => tree.has(name)),
      [true, true, false, false],
    );
    assert.equal(Number(tree.read('port.out')), (await yard.mission(id)).worktree.port);
  });

  it('starts no agent when it fails, and can be retried', async () => {
    const yard = await Yard.create(undefined, { 'worktrees.setup': ['echo no network&& exit 7'] });
    const id = await yard.plan(['src']);
    const { blockers } = await yard.call('spawn', { id, runtime: 'manual' });
    assert.deepEqual(
      [blockers[0].code, (await yard.mission(id)).status, (await yard.must('roster')).roster],
      ['setup-failed', 'planned', []],
    );
    assert.match(blockers[0].detail, /exited with 7[^]*no network/);
    yard.configure({ 'worktrees.setup': ['exit 0'] });
    await yard.spawn(id);
    assert.equal((await yard.mission(id)).worktree.setup, 'done');
  });

  it('is suggested from the lockfile and the test script', async () => {
    const folder = new Folder(scratchFolder());
    folder.write({
      'package.json': '\ufeff{"scripts":{"test":"vitest"},"devDependencies":{}}',
      'pnpm-lock.yaml': '',
      'go.mod': '',
      '.env': '',
      '.env.example': '',
    });
    assert.deepEqual(await suggestCommands(folder.path), {
      'worktrees.setup': ['pnpm install --frozen-lockfile'],
      'worktrees.copy': ['.env'],
      'checks.commands': ['pnpm test', 'go test ./...'],
    });
  });
});

describe('the conflict radar', () => {
  const conflicts = async (yard) => (await yard.must('status')).missions.map((mission) => mission.conflicts);
  const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n';

  it('sees a conflict as soon as both have committed, and not a mere shared file', async () => {
    const yard = await Yard.create({ 'a.txt': LINES });
    const jobs = [await yard.start(['a.txt']), await yard.start(['a.txt']), await yard.start(['a.txt'])];
    jobs[0].tree.commit({ 'a.txt': LINES.replace('1', 'one') });
    jobs[2].tree.commit({ 'a.txt': LINES.replace('8', 'eight') });
    assert.deepEqual(await conflicts(yard), [[], [], []]);
    jobs[1].tree.commit({ 'a.txt': LINES.replace('1', 'uno') });
    const files = ['a.txt'];
    assert.deepEqual(await conflicts(yard), [[{ with: 'M2', files }], [{ with: 'M1', files }], []]);

    await yard.complete(jobs[0]);
    assert.deepEqual((await yard.must('merge', { id: 'M1' })).conflicts, [{ with: 'M2', files }]);
    assert.deepEqual(await conflicts(yard), [[{ with: 'main', files }], [], []]);
    assert.deepEqual(
      jobs.map(({ tree }) => tree.git('status', '--porcelain')),
      ['', '', ''],
    );
  });

  it('sees a file against a folder, and a new file in a renamed folder', async () => {
    const yard = await Yard.create({ 'old/a.txt': LINES });
    const jobs = [];
    for (const files of [{ x: 'file' }, { 'x/y': 'folder' }, { 'old/b.txt': 'new' }, undefined]) {
      const job = await yard.start(['**']);
      if (!files) job.tree.git('mv', 'old', 'new');
      job.tree.commit(files ?? {});
      jobs.push(job);
    }
    assert.deepEqual(
      (await conflicts(yard)).map((found) => found.map((each) => each.with)),
      [['M2'], ['M1'], ['M4'], ['M3']],
    );
  });
});

describe('pushing for a pull request', () => {
  async function withRemote() {
    const yard = await Yard.create();
    const remote = new Folder(scratchFolder());
    remote.git('init', '--bare');
    yard.repo.git('remote', 'add', 'origin', remote.path);
    return { yard, remote, ...(await yard.completed({ 'a.txt': 'theirs\n' })) };
  }

  it('pushes only what passes, and never over the commits of others', async () => {
    const { yard, remote, id, branch, tree } = await withRemote();
    await yard.must('push', { id });
    yard.repo.commit({ 'b.txt': 'b' });
    assert.deepEqual(codesOf(await yard.call('push', { id })), ['stale-base']);
    await yard.must('rebase', { id });
    await yard.must('push', { id });
    assert.equal(remote.git('rev-parse', branch), tree.head());

    const theirs = yard.repo.git('commit-tree', '-m', 'Suggestion', '-p', branch, `${branch}^{tree}`);
    yard.repo.git('push', 'origin', `${theirs}:refs/heads/${branch}`);
    tree.commit({ 'a.txt': 'more\n' });
    await failsWith(yard.call('push', { id }), 'git-failed');
    assert.equal(remote.git('rev-parse', branch), theirs);
  });

  it('is reconciled by the host once the base holds the squash, even if it has built on it', async () => {
    const { yard, id, branch } = await withRemote();
    await yard.must('push', { id });
    yard.repo.git('merge', '--squash', branch);
    const squash = yard.repo.commit({});
    yard.repo.commit({ 'a.txt': 'built upon\n' });
    const host = await yard.tower.host({ runtimes: {}, mcpUrl: '' });
    try {
      await eventually('the reconciliation', async () => (await yard.mission(id)).status === 'merged');
    } finally {
      await host.stop();
    }
    assert.equal((await yard.mission(id)).mergedCommit, squash);
  });
});
