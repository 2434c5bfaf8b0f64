import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { isAlive } from '../../src/platform/process-tree';
import { TERMINAL } from '../../src/tower/model/callers';
import { FakeClock } from '../support/fake-clock';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';
import { withChecks } from './with-checks';

describe('checks', () => {
  it('run once for a tree that passed, and again for other commands', async () => {
    const { fixture, runs } = await withChecks();
    const { id, tree } = await fixture.completed({ a: 'a' });
    assert.equal((await fixture.must('check', { id })).cached, false);
    tree.git('commit', '--amend', '-m', 'The same tree');
    assert.deepEqual([(await fixture.must('check', { id })).cached, runs()], [true, 1]);
    fixture.configure({ 'checks.commands': ['sh check.sh', 'exit 0'] });
    assert.deepEqual(await fixture.gates(id), ['checks-missing']);
  });

  it('give no receipt for uncommitted work, or for a run that changed tracked files', async () => {
    const fixture = await TowerFixture.create(undefined, {
      'checks.commands': ['echo formatted > README.md'],
    });
    const { id, tree } = await fixture.completed({ a: 'a' });
    assert.deepEqual((await fixture.call('check', { id })).blockers[0].files, ['README.md']);
    assert.deepEqual([await fixture.gates(id), tree.read('README.md')], [['checks-missing'], 'Hello\n']);
    tree.write({ a: 'unsaved' });
    assert.deepEqual(codesOf(await fixture.call('check', { id })), ['worktree-dirty']);
  });

  it('do not run a command again that has passed, unless a later one needs its files', async () => {
    const tally = new Folder(scratchFolder());
    const counting = (name, rest) => `printf ${name} >> '${tally.path}/runs'; ${rest}`;
    const commands = [counting('l', 'true'), counting('b', 'echo built > out')];
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': commands });
    const { id } = await fixture.completed({ a: 'a' });
    await fixture.must('check', { id });
    fixture.configure({ 'checks.commands': [...commands, counting('t', 'test -e out')] });
    await fixture.must('check', { id });
    fixture.configure({ 'checks.commands': commands.toReversed() });
    await fixture.must('land');
    assert.equal(tally.read('runs'), 'lbbt');
  });

  it('are retried as often as checks.retries says, on clean files, and a flaky one is reported', async () => {
    const tally = new Folder(scratchFolder());
    const thirdTime = `test ! -e litter && touch litter && printf x >> '${tally.path}/runs' && test $(wc -c < '${tally.path}/runs') -ge 3`;
    const fixture = await TowerFixture.create(undefined, { checks: { commands: [thirdTime], retries: 2 } });
    const { id } = await fixture.completed({ a: 'a' });
    const { landed, flaky } = await fixture.must('land');
    assert.deepEqual([landed, flaky, tally.read('runs')], [[id], [thirdTime], 'xxx']);
  });

  for (const [cause, command, code] of [
    ['a base that fails too', 'test -e repaired', 'base-failing'],
    ['a program that is missing', 'no-such-program-anywhere', 'command-not-found'],
  ]) {
    it(`do not blame the worker for ${cause}`, async () => {
      const fixture = await TowerFixture.create(undefined, { 'checks.commands': [command] });
      const { id, worker } = await fixture.completed({ a: 'a' });
      fixture.repo.commit({ later: 'l' });
      const [failed] = (await fixture.call('land')).failed;
      assert.deepEqual([codesOf(failed), await fixture.gates(id)], Array(2).fill(['checks-failed', code]));
      assert.deepEqual(
        [(await fixture.mission(id)).status, (await fixture.must('inbox', {}, worker)).messages],
        ['completed', []],
      );
      assert.deepEqual(failed.blockers[0].actions[0].arguments, { missionId: id, status: 'active' });
    });
  }

  it('advise a rebase to a mission that started on a base which has been repaired since', async () => {
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': ['test -e repaired'] });
    const { id } = await fixture.completed({ a: 'a' });
    fixture.repo.commit({ repaired: '' });
    const { operation, arguments: args } = (await fixture.call('check', { id })).blockers[0].actions.at(-1);
    await fixture.callUntyped(operation, args);
    await fixture.must('check', { id });
  });

  it('come after a new set-up when the base has changed a lockfile', async () => {
    const commands = {
      'worktrees.setup': ['git hash-object yarn.lock > installed'],
      'checks.commands': ['git hash-object yarn.lock | cmp - installed'],
    };
    const fixture = await TowerFixture.create({ 'yarn.lock': 'v1', '.gitignore': 'installed' }, commands);
    const { id } = await fixture.completed({ a: 'a' });
    fixture.repo.commit({ 'yarn.lock': 'v2' });
    assert.deepEqual((await fixture.must('land')).landed, [id]);
  });

  it('keep the start and the end of a long log', async () => {
    const command = `node -e "console.log('first'); console.log('x'.repeat(5e6)); console.log('last'); process.exitCode = 1"`;
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': [command] });
    const { id } = await fixture.completed({ a: 'a' });
    assert.match((await fixture.call('check', { id })).blockers[0].detail, /exited with 1[^]*last$/);
    assert.ok(statSync(fixture.tower.logFile(id, 'checks')).size < 1.1 * 2 ** 20);
    assert.match(
      (await fixture.tower.missionDetail(id)).logs.checks,
      /\nfirst\n[^]*bytes left out[^]*last\n$/,
    );
  });

  for (const [key, operation, args] of [
    ['checks.commands', 'check', {}],
    ['worktrees.setup', 'spawn', { runtime: 'manual' }],
  ]) {
    describe(`no process of ${key} survives`, () => {
      /** Starts a command with a child that ignores SIGTERM, and one that leaves the process group. */
      async function running({ signal = undefined, clock = undefined, ending = 'wait' } = {}) {
        const fixture = await TowerFixture.create(undefined, undefined, { clock });
        const id =
          operation === 'check' ? (await fixture.completed({ a: 'a' })).id : await fixture.plan(['a']);
        const notes = new Folder(scratchFolder());
        const daemon = `node -p "const c = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); String(c.pid)"`;
        const command = `${operation === 'check' ? 'test -e a || exit 0; ' : ''}(trap '' TERM; sleep 600) & echo $$ $! $(${daemon}) > '${notes.path}/all'; mv '${notes.path}/all' '${notes.path}/pids'; ${ending}`;
        fixture.configure({ [key]: [command], 'checks.timeoutMs': 600_000 });
        const result = fixture.call(operation, { id, ...args }, TERMINAL, { signal });
        await eventually('the command', () => notes.has('pids'));
        return {
          fixture,
          id,
          result,
          survivors: () => notes.read('pids').trim().split(' ').map(Number).filter(isAlive),
        };
      }

      it('a timeout', async () => {
        const clock = new FakeClock();
        const { result, survivors } = await running({ clock });
        await clock.advance(600_000);
        assert.match((await result).blockers[0].detail, /timed out/);
        assert.deepEqual(survivors(), []);
      });

      it('a cancel', async () => {
        const controller = new AbortController();
        const { result, survivors } = await running({ signal: controller.signal });
        assert.equal(survivors().length, 3);
        controller.abort();
        assert.deepEqual([codesOf(await result), survivors()], [['cancelled'], []]);
      });

      it('a teardown from elsewhere', async () => {
        const { fixture, id, result, survivors } = await running();
        const other = await TowerFixture.on(fixture.repo);
        await other.abandon(id);
        assert.equal((await other.must('teardown')).decisions[0].action, 'removed');
        assert.deepEqual([survivors(), codesOf(await result)], [[], ['cancelled']]);
      });

      it('its own end', async () => {
        const { result, survivors } = await running({ ending: 'exit 0' });
        assert.deepEqual([(await result).ok, survivors()], [true, []]);
      });
    });
  }
});
