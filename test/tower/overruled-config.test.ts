import assert from 'node:assert/strict';
import fc from 'fast-check';
import { assertNoAgentsShell } from '../../src/tower/calls/identity';
import { withoutValue } from '../../src/tower/config/edit';
import { parseConfig } from '../../src/tower/config/parse';
import { TERMINAL } from '../../src/tower/model/callers';
import { fallbackConfig } from '../../src/tower/runtime/configuration';
import { failsWith, TowerFixture } from '../support/tower';

const FILE = '.tower/config.json';
const saying = (settings: object) => ({ [FILE]: JSON.stringify(settings) });

describe("a clone's own settings beside the team's", () => {
  it('are pointed out where they loosen a gate or change a command, until they are unset', async () => {
    const fixture = await TowerFixture.create(
      saying({ 'checks.commands': ['theirs'], 'review.requireReview': false, 'spawn.workerModel': 'a' }),
      { 'checks.commands': ['mine'], 'review.requireReview': true, 'spawn.workerModel': 'b' },
    );
    const unset = { key: 'checks.commands', unset: true };
    for (const name of ['config', 'status', 'doctor'] as const) {
      const { notes } = await fixture.must(name);
      assert.deepEqual(
        notes?.flatMap(({ actions }) => actions),
        [{ operation: 'config', arguments: unset }],
      );
    }
    assert.deepEqual((await fixture.must('config', unset)).settings[0].untrusted, ['theirs']);
    assert.equal((await fixture.must('status')).notes, undefined);
    await fixture.must('config', { ...unset, shared: true });
    assert.doesNotMatch(fixture.repo.read(FILE), /theirs/);
    assert.match((await fixture.must('doctor')).notes![0].detail, /not committed/);
  });

  it('stand in for a wrong committed value, and still count while the file is broken', async () => {
    const fixture = await TowerFixture.create(saying({ 'spawn.workerAgent': 'newer', 'checks.comands': [] }));
    await failsWith(fixture.call('status'), 'config-invalid', /spawn\.workerAgent/);
    await fixture.must('config', { key: 'spawn.workerAgent', value: 'dsh' });
    await fixture.must('status');
    assert.match((await fixture.must('config')).notes![0].detail, /comands.*checks\.commands/);
    fixture.repo.commit({ [FILE]: '{' });
    assert.equal((await fallbackConfig(fixture.tower.repository))['spawn.workerAgent'], 'dsh');
  });

  it('are all that counts where git ignores the shared file', async () => {
    const fixture = await TowerFixture.create({ '.gitignore': '.tower\n' });
    fixture.repo.write(saying({ 'review.requireReview': true }));
    assert.match((await fixture.must('doctor')).notes![0].detail, /Git ignores/);
  });

  it("cannot be changed from the shell of DSH's model", () => {
    assert.throws(() => assertNoAgentsShell({ caller: TERMINAL, environment: { DSH_SHELL: '1' } }), {
      code: 'not-authorized',
    });
  });

  it('lose only the key that is unset, and no comment', () => {
    const gap = fc.constantFrom('', ' ', '\n  ', '\r\n', ' // note,\n', '/* note, */');
    const properties = ['"checks.batch"~:~true', '"checks":{~"commands":[~"a"~]~}', '"checks.retries":~1'];
    const keys = fc.constantFrom('checks.batch', 'checks.commands', 'checks.retries' as const);
    const gaps = fc.array(gap, { minLength: 20, maxLength: 20 });
    fc.assert(
      fc.property(fc.shuffledSubarray(properties), gaps, keys, (some, fillings, key) => {
        let index = 0;
        const before = `{~${some.join('~,~')}~}`.replaceAll('~', () => fillings[index++]);
        const after = withoutValue(before, key);
        const others = Object.entries(parseConfig(before, '')).filter(([name]) => name !== key);
        assert.deepEqual(parseConfig(after, ''), Object.fromEntries(others));
        assert.equal(after.split('note').length, before.split('note').length);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
