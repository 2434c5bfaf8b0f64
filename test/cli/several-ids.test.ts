import assert from 'node:assert/strict';
import { callsFor } from '../../src/cli/several-ids';
import { tower } from '../support/cli';
import { TowerFixture } from '../support/tower';

describe('several ids', () => {
  let fixture: TowerFixture;
  const run = (...args: string[]) => tower(fixture.repo.path, args);
  before(async () => {
    fixture = await TowerFixture.create();
    await fixture.completed({ 'a.txt': 'a' });
    for (const scope of ['b', 'c', 'd']) await fixture.plan([scope]);
  });

  it('are each answered, with the worst exit status', async () => {
    const [refused, failed, one] = await Promise.all([
      run('preflight', 'M2', 'm1'),
      run('preflight', 'M9', 'M2', 'M1', '--json'),
      run('preflight', 'M1', '--json'),
    ]);
    assert.equal(refused.code, 1);
    assert.match(refused.stdout, /^M2\n✗ mission-not-completed[^]*\n\nM1\n✓ Every gate passes/);
    const { ok, error, blockers, results } = failed.json;
    assert.deepEqual(
      [failed.code, ok, error.code, blockers[0].detail, results.map(({ id }) => id)],
      [2, false, 'mission-not-found', 'M2: M2 is planned.', ['M9', 'M2', 'M1']],
    );
    assert.deepEqual(
      one.json,
      JSON.parse(JSON.stringify(await fixture.must('preflight', { missionId: 'M1' }))),
    );
    assert.deepEqual(results[2], { id: 'M1', ...one.json });
  });

  it('are told from the reason for abandoning', async () => {
    assert.equal((await run('abandon', 'M2', 'replaced', 'by', 'M4')).code, 2);
    assert.equal((await run('abandon', 'M2', 'm3', 'M4 does it')).code, 0);
    const { missions } = await fixture.must('status');
    assert.deepEqual(
      missions
        .filter(({ status }) => status === 'abandoned')
        .map(({ id, notes }) => [id, /M4 does it/.test(notes.join())])
        .sort(),
      [
        ['M2', true],
        ['M3', true],
      ],
    );
  });

  it('count once each, and take no option that is about one mission', () => {
    assert.deepEqual(callsFor({ missionId: ['m1', 'M1'], name: 'a' }), [
      { args: { missionId: 'm1', name: 'a' } },
    ]);
    assert.throws(
      () => callsFor({ missionId: ['M1', 'M2'], expectedTip: 'abc' }),
      /--expected-tip goes with one/,
    );
  });
});
