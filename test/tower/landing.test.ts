import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { TERMINAL } from '../../src/tower/model/callers';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';
import { withChecks } from './with-checks';

async function completeAll(fixture, names) {
  const jobs = [];
  for (const name of names) jobs.push(await fixture.completed({ [name]: name }));
  return jobs;
}

const EIGHT = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const failures = ({ failed }) => failed.map((each) => [each.missionId, ...codesOf(each)]);

describe('landing', () => {
  for (const batch of [false, true]) {
    describe(batch ? 'in a batch' : 'one by one', () => {
      it('lands eight missions with one call, each as its own two-parent commit', async () => {
        const { fixture, runs } = await withChecks({ 'checks.batch': batch });
        const jobs = await completeAll(fixture, EIGHT);
        let previous = fixture.repo.head();
        fixture.repo.write({ 'notes.txt': 'mine' });
        assert.deepEqual(
          (await fixture.must('land')).landed,
          jobs.map(({ id }) => id),
        );
        for (const { id, tree } of jobs) {
          const { mergedCommit } = await fixture.mission(id);
          assert.deepEqual(fixture.parentsOf(mergedCommit), [previous, tree.head()]);
          previous = mergedCommit;
        }
        assert.deepEqual(
          [fixture.repo.head(), runs(), fixture.repo.git('status', '--porcelain')],
          [previous, batch ? 1 : 8, '?? notes.txt'],
        );
        assert.equal(fixture.repo.git('worktree', 'list').split('\n').length, batch ? 10 : 11);
      });

      it('sends back the second of two that fail together, with the output', async () => {
        const { fixture } = await withChecks({ 'checks.batch': batch });
        const [left, right] = await completeAll(fixture, ['left', 'right']);
        for (const { id } of [left, right]) await fixture.must('check', { id });
        const result = await fixture.call('land');
        assert.deepEqual(
          [result.ok, result.landed, failures(result)],
          [false, [left.id], [[right.id, 'checks-failed']]],
        );
        assert.deepEqual(
          [fixture.repo.has('left'), fixture.repo.has('right'), (await fixture.mission(right.id)).status],
          [true, false, 'active'],
        );
        assert.match((await fixture.must('inbox', {}, right.worker)).messages[0].body, /the tests are red/);
      });

      it('finds one bad mission among eight, and the base never points at it', async () => {
        const { fixture } = await withChecks({ 'checks.batch': batch });
        await completeAll(fixture, EIGHT.with(3, 'bad'));
        const result = await fixture.call('land');
        assert.deepEqual([result.landed.length, failures(result)], [7, [['M4', 'checks-failed']]]);
        for (const commit of fixture.repo.git('reflog', '--format=%H', 'main').split('\n')) {
          assert.equal(fixture.repo.git('ls-tree', commit, 'bad'), '');
        }
      });

      it('goes in dependency order, and sets a failure aside with its dependants', async () => {
        const { fixture } = await withChecks({ 'checks.batch': batch });
        const drafts = [
          { title: 'After the good one', scope: ['a'], deps: ['good'] },
          { title: 'Good', scope: ['b'], key: 'good' },
          { title: 'Strays', scope: ['elsewhere'], key: 'stray' },
          { title: 'After the stray', scope: ['d'], deps: ['stray'] },
        ];
        for (const [index, { id }] of (await fixture.must('plan', { missions: drafts })).missions.entries()) {
          const job = await fixture.spawn(id);
          job.tree.commit({ [EIGHT[index]]: 'x' });
          await fixture.complete(job);
        }
        const result = await fixture.call('land');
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
        const { fixture } = await withChecks({ 'checks.batch': batch });
        await fixture.completed({ same: 'one' });
        await fixture.completed({ same: 'two' });
        await fixture.completed({ other: 'x' });
        const result = await fixture.call('land');
        assert.deepEqual([result.landed, failures(result)], [['M1', 'M3'], [['M2', 'rebase-conflict']]]);
        assert.equal((await fixture.mission('M2')).status, 'blocked');
      });
    });
  }

  it('does not land a batch whose base or missions changed during the check', async () => {
    const signals = new Folder(scratchFolder());
    const command = `cd '${signals.path}'; touch running; until [ -e go ]; do sleep 0.05; done`;
    const fixture = await TowerFixture.create(undefined, { checks: { commands: [command], batch: true } });
    await completeAll(fixture, ['a', 'b']);
    const landing = fixture.call('land');
    await eventually('the check', () => signals.has('running'));
    await fixture.abandon('M2');
    const mine = fixture.repo.commit({ mine: 'mine' });
    signals.write({ go: '' });
    assert.deepEqual((await landing).landed, ['M1']);
    assert.deepEqual([fixture.parentsOf('main')[0], fixture.repo.has('b')], [mine, false]);
  });

  it('bisects a batch of sixteen with one bad mission in at most ten runs of the check', async () => {
    const { fixture, runs } = await withChecks({ 'checks.batch': true });
    await completeAll(
      fixture,
      Array.from({ length: 16 }, (_, index) => (index === 10 ? 'bad' : `f${index}`)),
    );
    const result = await fixture.call('land');
    assert.deepEqual([result.landed.length, failures(result)], [15, [['M11', 'checks-failed']]]);
    assert.ok(runs() <= 10, `${runs()} runs`);
  });

  it('checks as many prefixes at once as checks.parallel allows', async () => {
    const meeting = scratchFolder();
    const untilAllAreHere = `touch '${meeting}'/$TOWER_NAME; until [ $(ls '${meeting}' | wc -l) -ge 3 ]; do sleep 0.05; done`;
    const fixture = await TowerFixture.create(undefined, {
      checks: { commands: [untilAllAreHere], parallel: 3 },
    });
    await completeAll(fixture, ['a', 'b', 'c', 'd']);
    assert.equal((await fixture.must('land')).landed.length, 4);
    assert.equal(readdirSync(meeting).length, 3);
  });

  it('runs no set-up and no check for a mission that a gate refuses', async () => {
    const { fixture, runs } = await withChecks();
    await fixture.completed({ a: 'a' });
    fixture.configure({
      'checks.commands': ['sh check.sh'],
      'worktrees.setup': ['sh check.sh'],
      'review.requireReview': true,
    });
    assert.deepEqual([failures(await fixture.call('land')), runs()], [[['M1', 'no-review']], 0]);
  });

  it('lands a repair of a failing base, and then the missions that it had stopped', async () => {
    const fixture = await TowerFixture.create(undefined, {
      checks: { commands: ['test -e repair'], batch: false },
    });
    const jobs = await completeAll(fixture, ['a', 'repair', 'b']);
    fixture.repo.commit({ later: 'l' });
    const expectedTip = Object.fromEntries(jobs.map(({ id, tree }) => [id, tree.head()]));
    assert.deepEqual((await fixture.must('land', { expectedTip })).landed, ['M2', 'M3', 'M1']);
  });

  it('sends back a mission that breaks the set-up, and no other', async () => {
    const files = { 'package.json': 'one', 'yarn.lock': 'one' };
    const config = { 'worktrees.setup': ['cmp package.json yarn.lock'], 'checks.commands': ['true'] };
    const fixture = await TowerFixture.create(files, config);
    const { id, worker } = await fixture.completed({ 'package.json': 'two' });
    fixture.configure({ ...config, 'worktrees.setup': ['false'] });
    assert.deepEqual(failures(await fixture.call('land')), [[id, 'setup-failed']]);
    fixture.configure(config);
    assert.deepEqual(failures(await fixture.call('land')), [[id, 'setup-failed', 'checks-failed']]);
    assert.match(
      (await fixture.must('inbox', {}, worker)).messages[0].body,
      /package\.json yarn\.lock differ/,
    );
    assert.equal((await fixture.mission(id)).status, 'active');
  });

  describe('while the checks run', () => {
    /** Lands one mission, and acts during the first run of its check. */
    async function meanwhile(act, args?) {
      const signals = new Folder(scratchFolder());
      const command = `test ! -e bad && cd '${signals.path}' && touch running && until [ -e go ]; do sleep 0.05; done`;
      const fixture = await TowerFixture.create(undefined, { 'checks.commands': [command] });
      const job = await fixture.completed({ a: 'a' }, ['a', 'bad']);
      const landing = fixture.call('land', args?.(job));
      await eventually('the check', () => signals.has('running'));
      await act({ fixture, command, ...job });
      signals.write({ go: '' });
      return { fixture, result: await landing };
    }

    const CHANGES = {
      'a new check': [
        ({ fixture, command }) => fixture.configure({ 'checks.commands': [command, 'test ! -e a'] }),
        'checks-failed',
      ],
      'a new gate': [({ fixture }) => fixture.configure({ 'review.requireReview': true }), 'no-review'],
      'a broken configuration': [
        ({ fixture }) => fixture.stateDir.write({ 'config.json': '{' }),
        'operation-failed',
      ],
      'a narrower scope': [
        ({ fixture, id }) => fixture.must('mission', { id, scope: ['bad'] }),
        'out-of-scope',
      ],
      'a commit that fails them': [({ tree }) => tree.commit({ bad: '' }), 'checks-failed'],
      "a file of the user's in the way": [({ fixture }) => fixture.repo.write({ a: 'mine' }), 'base-dirty'],
    };
    for (const [change, [act, code]] of Object.entries(CHANGES)) {
      it(`${change} stops the merge`, async () => {
        const { fixture, result } = await meanwhile(act);
        assert.deepEqual(
          [failures(result), fixture.repo.git('rev-list', '--count', 'main')],
          [[['M1', code]], '1'],
        );
      });
    }

    it('a new strategy is followed', async () => {
      const { fixture } = await meanwhile(({ fixture }) => fixture.configure({ 'merge.strategy': 'squash' }));
      assert.deepEqual([fixture.repo.has('a'), fixture.parentsOf('main').length], [true, 1]);
    });

    it('a new message is followed', async () => {
      const { fixture } = await meanwhile(({ fixture }) =>
        fixture.configure({ 'merge.message': 'Land {id}' }),
      );
      assert.equal(fixture.repo.git('log', '-1', '--format=%s'), 'Land M1');
    });

    it('a fix that is committed lands, though the old commit then fails', async () => {
      const signals = new Folder(scratchFolder());
      const command = `touch '${signals.path}/running'; until [ -e '${signals.path}/go' ]; do sleep 0.05; done; ! grep -qs bad a`;
      const fixture = await TowerFixture.create(undefined, { 'checks.commands': [command] });
      const { id, tree } = await fixture.completed({ a: 'bad' });
      const landing = fixture.call('land');
      await eventually('the check', () => signals.has('running'));
      tree.commit({ a: 'good' });
      signals.write({ go: '' });
      assert.deepEqual((await landing).landed, [id]);
    });

    it('a commit that the caller has not seen does not land', async () => {
      const { result } = await meanwhile(
        ({ tree }) => tree.commit({ a: 'later' }),
        ({ id, tree }) => ({ expectedTip: { [id]: tree.head() } }),
      );
      assert.deepEqual(failures(result), [['M1', 'tip-moved']]);
    });
  });

  it('can be cancelled between steps, and finished later', async () => {
    const fixture = await TowerFixture.create();
    await completeAll(fixture, ['a', 'b']);
    const controller = new AbortController();
    const result = await fixture.call('land', {}, TERMINAL, {
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    assert.deepEqual([result.landed, failures(result)], [['M1'], [['M2', 'cancelled']]]);
    assert.deepEqual((await fixture.must('land')).landed, ['M2']);
  });
});
