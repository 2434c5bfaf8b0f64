import assert from 'node:assert/strict';
import { TERMINAL } from '../../src/tower/callers';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, Yard } from '../support/tower';
import { withChecks } from './with-checks';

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
