import assert from 'node:assert/strict';
import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { mirrorSettings } from '../../src/tower/config/layers';
import { failsWith, TowerFixture } from '../support/tower';
import { actions, FILES, problems } from './worktree-cases';

const GATED = '// Mine\n{ "review.requireReview": true }\n';

describe('a damaged configuration', () => {
  for (const name of ['config.json', 'settings.json', 'workspace-settings.json']) {
    it(`stops every landing, wherever ${name} is cut`, async () => {
      const fixture = await TowerFixture.create(FILES);
      await fixture.completed({ 'src/a.txt': 'changed' });
      const cuts = [...GATED.trim()].map((_, length) => GATED.slice(0, length));
      for (const text of [...cuts, ' \r\n', '\ufeff', '\0'.repeat(GATED.length)]) {
        fixture.stateDir.write({ [name]: text });
        await failsWith(fixture.call('land'), 'config-invalid', new RegExp(name));
      }
      assert.deepEqual(await problems(fixture, { fix: true }), ['config-invalid']);
    });
  }

  it('is not papered over by setting a key, and its last readable version is offered', async () => {
    const fixture = await TowerFixture.create(FILES);
    fixture.stateDir.write({ 'config.json': GATED });
    await fixture.plan(['src']);
    fixture.stateDir.write({ 'config.json': '' });
    await failsWith(
      fixture.call('config', { key: 'merge.strategy', value: 'squash' }),
      'config-invalid',
      /empty/,
    );
    assert.match((await fixture.must('doctor')).problems[0].detail, /config\.last-good\.json/);
    assert.equal(fixture.stateDir.read('config.last-good.json'), GATED);
  });

  it("keeps the gates that were copied from the editor while the checkout's settings file is cut", async () => {
    const { tower, stateDir } = await TowerFixture.create(FILES);
    await mirrorSettings(stateDir.path, { common: { 'review.requireReview': true } });
    await mirrorSettings(stateDir.path, { common: {}, isPartial: true });
    assert.equal((await tower.config())['review.requireReview'], true);
    await mirrorSettings(stateDir.path, { common: {} });
    assert.equal((await tower.config())['review.requireReview'], false);
  });
});

describe('a damaged stored file', () => {
  const damaged = ({ stateDir }) =>
    readdirSync(stateDir.path, { recursive: true }).filter((name) => name.endsWith('.damaged'));

  it('of the archive stops only what needs that mission', async () => {
    const fixture = await TowerFixture.create(FILES);
    const [first, second] = [await fixture.completed({ a: '1' }), await fixture.completed({ b: '2' })];
    await fixture.must('land');
    await fixture.must('teardown');
    truncateSync(join(fixture.stateDir.path, `archive/${second.id}.json`), 40);

    const third = await fixture.completed({ c: '3' });
    const { missions, warnings } = await fixture.must('status', { includeGate: true });
    assert.deepEqual(
      missions.map(({ id }) => id),
      [third.id, first.id],
    );
    assert.match(warnings[0], /M2\.json/);
    assert.equal((await fixture.tower.overview()).missions.length, 2);
    assert.deepEqual((await fixture.must('land')).landed, [third.id]);
    // Undo cannot tell whether the unreadable mission built on the first.
    for (const { id } of [first, second]) {
      await failsWith(fixture.call('undo', { missionId: id }), 'state-corrupt', /M2\.json/);
    }

    assert.deepEqual(
      [await problems(fixture), await problems(fixture, { fix: true })],
      [['file-damaged'], []],
    );
    assert.deepEqual([damaged(fixture).length, (await fixture.must('status')).total], [1, 2]);
    await fixture.must('undo', { missionId: first.id });
  });

  it('of the copies stops a removal, and after the repair every copy counts as work', async () => {
    const fixture = await TowerFixture.create(FILES, { 'worktrees.copy': ['.env'] });
    fixture.repo.write({ '.env': 'KEY=1' });
    const { id, tree } = await fixture.start(['src']);
    tree.write({ '.env': 'KEY=edited' });
    await fixture.abandon(id);
    fixture.stateDir.write({ 'missions/M1/copied.json': '' });
    assert.match(
      (await fixture.must('teardown', { force: true })).decisions[0].reason,
      /copied\.json is corrupt/,
    );
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    assert.equal(fixture.repo.git('show', 'refs/tower/rescue/M1:.env'), 'KEY=edited');
  });

  it('is named by doctor, whichever it is, and never counts as a passed check', async () => {
    const fixture = await TowerFixture.create(FILES, { 'checks.commands': ['true'] });
    const { id, tree } = await fixture.completed({ 'src/a.txt': 'changed' });
    await fixture.must('check', { missionId: id });
    const files = [
      ...readdirSync(join(fixture.stateDir.path, 'receipts')).map((name) => `receipts/${name}`),
      ...['check-worktrees/check-1/record.json', 'check-worktrees/check-1/made.json', 'state.last-good.json'],
    ].map((name) => join(fixture.stateDir.path, name));
    for (const file of files) truncateSync(file, 1);
    assert.deepEqual(await fixture.gates(id), ['checks-missing']);
    files.push(tree.git('rev-parse', '--git-path', 'index'));
    truncateSync(files.at(-1), 1);

    const found = (await fixture.must('doctor')).problems;
    assert.deepEqual(
      files.filter(
        (file) => !found.some(({ code, detail }) => code === 'file-damaged' && detail.includes(file)),
      ),
      [],
    );
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual((await fixture.must('land')).landed, [id]);
  });
});
