import assert from 'node:assert/strict';
import { lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { withValue } from '../../src/tower/config/edit';
import { parseConfig } from '../../src/tower/config/parse';
import { CONFIG_KEYS } from '../../src/tower/config/schema';
import { TOWER } from '../../src/tower/model/callers';
import { failsWith, TowerFixture } from '../support/tower';

describe('the config operation', () => {
  let fixture: TowerFixture;
  beforeEach(async () => (fixture = await TowerFixture.create()));

  it('lists every value with the layer that gave it', async () => {
    await fixture.tower.mirrorSettings({
      common: { 'checks.batch': true, 'checks.retries': 1, 'checks.parallel': 3 },
      workspace: { 'checks.retries': 2, 'checks.parallel': 4 },
    });
    fixture.configure({ checks: { parallel: 5 } });
    const { settings } = await fixture.must('config');
    assert.deepEqual(
      settings.map(({ key }) => key),
      CONFIG_KEYS,
    );
    assert.deepEqual(
      settings.filter(({ source }) => source !== 'default'),
      [
        { key: 'checks.batch', value: true, source: 'editor' },
        { key: 'checks.parallel', value: 5, source: 'repository' },
        { key: 'checks.retries', value: 2, source: 'workspace' },
      ],
    );
    assert.deepEqual((await fixture.must('config', { key: 'tower.merge.require_checkout' })).settings, [
      { key: 'merge.requireCheckout', value: true, source: 'default' },
    ]);
  });

  it('sets values of every type, and loses none of those set at once', async () => {
    fixture.configure({ 'spawn.maxTokens': 5 });
    const values = {
      'merge.requireCheckout': false,
      'merge.strategy': 'squash',
      'merge.regenerate': { '**/a.lock': 'make a' },
      'checks.commands': ['npm test'],
      'checks.retries': 0,
      'spawn.workerModel': '4',
    };
    await Promise.all(
      Object.entries({ ...values, 'spawn.maxTokens': 'null' }).map(([key, value]) =>
        fixture.must('config', { key, value }),
      ),
    );
    assert.deepEqual(parseConfig(fixture.stateDir.read('config.json'), ''), {
      ...values,
      'spawn.maxTokens': null,
    });
    await fixture.must('config', { key: 'spawn.maxTokens', value: '10,000' });
    assert.equal(parseConfig(fixture.stateDir.read('config.json'), '')['spawn.maxTokens'], 10_000);
  });

  it('changes nothing for a wrong value, an unknown key or an agent, and names the cause', async () => {
    fixture.configure({ 'checks.batch': true });
    const before = fixture.stateDir.snapshot();
    for (const [args, cause] of [
      [{ key: 'merge.stratgy', value: 'squash' }, /nearest known one is merge\.strategy/],
      [{ key: 'merge.strategy', value: 'octopus' }, /merge\.strategy: .*"squash"/],
      [{ key: 'checks.parallel', value: '0' }, /checks\.parallel: Too small/],
      [{ key: 'checks.commands', value: 'npm test' }, /JSON list/],
      [{ key: 'checks.commands', value: ['ok', ' '] }, /checks\.commands \[1\]/],
      [{ key: 'merge.message', value: '{nonsense}' }, /may use only/],
      [{ key: 'merge.message', value: 'x'.repeat(300_000) }, /256 KiB/],
      [{ value: 1 }, /key: is required/],
    ] as const) {
      await failsWith(fixture.call('config', args), 'invalid-argument', cause);
    }
    await failsWith(fixture.call('config', { key: 'checks.batch', value: false }, TOWER), 'not-authorized');
    assert.deepEqual(fixture.stateDir.snapshot(), before);
  });

  it('corrects a wrong value, but leaves a file with another fault as it is', async () => {
    for (const [text, cause] of [
      ['{"checks.batch": 1}', /line 1: checks\.batch/],
      ['{\n"merge.strategy": "merge" "a"', /line 2: not valid JSON/],
      ['{"merge.strategy": "merge", "merge": {"strategy": "merge"}}', /set twice/],
      ['[]', /must be an object/],
      ['{"review": {"mode": "required"}}', /dsh-tower/],
    ] as const) {
      fixture.stateDir.write({ 'config.json': text });
      await failsWith(
        fixture.call('config', { key: 'merge.strategy', value: 'squash' }),
        'config-invalid',
        cause,
      );
      assert.equal(fixture.stateDir.read('config.json'), text);
    }
    fixture.configure({ 'checks.batch': 1 });
    await failsWith(fixture.call('config'), 'config-invalid');
    await fixture.must('config', { key: 'checks.batch', value: true });
    assert.equal((await fixture.tower.config())['checks.batch'], true);
  });

  it('writes through a link', async () => {
    fixture.stateDir.write({ 'mine.json': '{}' });
    const link = join(fixture.stateDir.path, 'config.json');
    symlinkSync('mine.json', link);
    await fixture.must('config', { key: 'checks.batch', value: true });
    assert.ok(lstatSync(link).isSymbolicLink());
    assert.match(fixture.stateDir.read('mine.json'), /"checks.batch": true/);
  });
});

describe('a value written into config.json', () => {
  for (const [before, after] of [
    [
      '{ /* a */ "Tower.Merge.require-checkout": true, }',
      '{ /* a */ "Tower.Merge.require-checkout": false, }',
    ],
    ['{"tower":{"MERGE":{"require_checkout":1}}}', '{"tower":{"MERGE":{"require_checkout":false}}}'],
    [
      '{\r\n\t"checks.batch": true // why\r\n}\r\n',
      '{\r\n\t"checks.batch": true, // why\r\n\t"merge.requireCheckout": false\r\n}\r\n',
    ],
    [
      '{\n  "merge": {\n    "timeoutMs": 5 /* , */,\n  }\n}',
      '{\n  "merge": {\n    "timeoutMs": 5 /* , */,\n    "requireCheckout": false\n  }\n}',
    ],
    ['{\n  "merge.requireCheckout": [ // why\n  ]\n}', '{\n  // why\n  "merge.requireCheckout": false\n}'],
  ]) {
    it(`keeps the rest of ${JSON.stringify(before)}`, () => {
      assert.equal(withValue(before, 'merge.requireCheckout', false), after);
      assert.equal(parseConfig(after, '')['merge.requireCheckout'], false);
    });
  }
});
