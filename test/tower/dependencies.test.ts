import assert from 'node:assert/strict';
import { TERMINAL } from '../../src/tower/model/callers';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const MANUAL = { 'spawn.runtime': 'manual' };
const failures = ({ failed }) => failed.map((each) => [each.missionId, ...codesOf(each)]);

describe('a dependency', () => {
  it('that came from overlap holds only while both missions have changed the same file', async () => {
    const fixture = await TowerFixture.create();
    const [first] = [await fixture.start(['src']), await fixture.start(['src'])];
    const { id } = await fixture.completed({ 'src/a': 'a', 'yarn.lock': 'mine' }, ['src']);
    first.tree.commit({ 'src/other': '', 'yarn.lock': 'theirs' });
    assert.deepEqual([(await fixture.mission(id)).deps, await fixture.gates(id)], [['M2'], []]);
    first.tree.write({ 'src/a': 'not committed yet' });
    assert.match((await fixture.call('land')).blockers[0].detail, /Waiting for M1\./);
    await fixture.must('discard', { id: first.id, paths: ['.'] });
    assert.deepEqual((await fixture.must('land')).landed, [id]);
  });

  it('can be set, but not to a stranger, in a cycle or by a worker', async () => {
    const fixture = await TowerFixture.create();
    const [first, second] = [await fixture.completed({ a: 'a' }), await fixture.completed({ b: 'b' })];
    await fixture.must('mission', { id: first.id, deps: ['m2'] });
    await failsWith(fixture.call('mission', { id: second.id, deps: ['M1'] }), 'invalid-argument', /cycle/);
    await failsWith(
      fixture.call('mission', { id: second.id, deps: ['M9'] }),
      'invalid-argument',
      /no mission M9/,
    );
    await failsWith(fixture.call('mission', { deps: [] }, first.worker), 'not-authorized');
    assert.deepEqual((await fixture.must('land')).landed, ['M2', 'M1']);
  });

  it('that is abandoned is reported, and Run Plan leaves its dependants until a person says so', async () => {
    const fixture = await TowerFixture.create(undefined, MANUAL);
    await fixture.plan(['a']);
    await fixture.plan(['b'], { deps: ['M1'] });
    await fixture.plan(['c'], { deps: ['M2'] });
    await fixture.plan(['a']);
    const { dependants, warnings } = await fixture.abandon('M1');
    assert.deepEqual([dependants, warnings.length], [['M2'], 1]);
    const result = await fixture.call('run');
    assert.deepEqual(failures(result), [
      ['M2', 'deps-abandoned'],
      ['M3', 'deps-unmerged'],
      ['M4', 'mission-not-completed'],
    ]);
    await fixture.must('mission', result.failed[0].blockers[0].actions[0].arguments);
    await fixture.call('run');
    assert.equal((await fixture.mission('M2')).status, 'active');
  });
});

describe('Run Plan', () => {
  it('goes on spawning while checks run', async () => {
    const signals = new Folder(scratchFolder());
    const command = `test ! -e slow || until [ -e '${signals.path}/go' ]; do sleep 0.05; done`;
    const fixture = await TowerFixture.create(undefined, { ...MANUAL, 'checks.commands': [command] });
    await fixture.completed({ quick: '' });
    await fixture.completed({ slow: '' });
    const id = await fixture.plan(['next'], { deps: ['M1'] });
    const running = fixture.call('run', {}, TERMINAL);
    await eventually('the spawn', async () => (await fixture.mission(id)).status === 'active');
    assert.equal((await fixture.mission('M2')).status, 'completed');
    signals.write({ go: '' });
    assert.deepEqual((await running).landed, ['M1', 'M2']);
  });

  it('starts a mission that Undo made', async () => {
    const fixture = await TowerFixture.create(undefined, MANUAL);
    await fixture.completed({ a: 'a' });
    await fixture.must('land');
    await fixture.must('undo', { id: 'M1' });
    await fixture.call('run');
    assert.equal((await fixture.mission('M2')).owner, 'worker-m2');
  });

  it('comes back to a mission once another has repaired the base', async () => {
    const signals = new Folder(scratchFolder());
    const command = `touch '${signals.path}/running'; until [ -e '${signals.path}/go' ]; do sleep 0.05; done; test -e repair`;
    const fixture = await TowerFixture.create(undefined, { ...MANUAL, 'checks.commands': [command] });
    await fixture.completed({ a: 'a' });
    const repair = await fixture.start(['repair']);
    const running = fixture.call('run');
    await eventually('the check', () => signals.has('running'));
    repair.tree.commit({ repair: '' });
    await fixture.complete(repair);
    signals.write({ go: '' });
    assert.deepEqual((await running).landed, ['M1', 'M2']);
  });

  it('ends on a failing base, and wakes nobody', async () => {
    const fixture = await TowerFixture.create(undefined, { ...MANUAL, 'checks.commands': ['false'] });
    await fixture.completed({ a: 'a' });
    fixture.repo.commit({ later: 'l' });
    assert.deepEqual(failures(await fixture.call('run')), [['M1', 'checks-failed', 'base-failing']]);
    assert.equal((await fixture.mission('M1')).status, 'completed');
  });
});

describe('a completed mission', () => {
  it('is reopened by a new worker, and the caller is told', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ a: 'a' });
    const { reopened, warnings } = await fixture.must('spawn', { id, runtime: 'manual' });
    assert.deepEqual([reopened, /reopens it/.test(warnings[0])], [true, true]);
  });

  it("gets a manual reviewer's verdict on the commit that it last read", async () => {
    const fixture = await TowerFixture.create(undefined, { 'review.requireReview': true });
    const { id, tree } = await fixture.completed({ a: 'a' });
    const { worker: reviewer } = await fixture.spawn(id, { role: 'reviewer' });
    const approve = () => fixture.must('review', { status: 'clean', merge: 'merge' }, reviewer);
    const tip = tree.commit({ a: 'resolved' });
    assert.match((await approve()).warnings[0], /but the branch is at/);
    assert.deepEqual(await fixture.gates(id), ['tip-moved']);
    await fixture.must('diff', {}, reviewer);
    const { review, warnings } = await approve();
    assert.deepEqual([review.commit, warnings, await fixture.gates(id)], [tip, [], []]);
  });
});
