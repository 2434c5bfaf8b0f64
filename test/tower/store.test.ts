import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { TOWER } from '../../src/tower/model/callers';
import { eventually } from '../support/scratch';
import { failsWith, TowerFixture } from '../support/tower';

const codes = ({ problems }) => problems.map(({ code }) => code);

describe('the stored state', () => {
  for (const [what, content, code] of [
    ['torn', '{"format":"tower-scout/1","missions":[', 'state-corrupt'],
    ['empty', '', 'state-corrupt'],
    ['of the wrong shape', '{"format":"tower-scout/1","missions":7}', 'state-corrupt'],
    ['newer', '{"format":"tower-scout/99"}', 'state-unsupported'],
    ["another tool's", '{"schemaVersion":3}', 'state-unsupported'],
  ]) {
    it(`is never overwritten when ${what}, and the last good copy is offered`, async () => {
      const fixture = await TowerFixture.create();
      await fixture.plan(['src']);
      fixture.stateDir.write({ 'state.json': content });
      for (const attempt of [
        () => fixture.plan(['lib']),
        () => fixture.call('status'),
        () => fixture.call('init'),
      ]) {
        await failsWith(attempt(), code, /--restore last-good/);
      }
      assert.deepEqual(codes(await fixture.must('doctor', { fix: true })), [code]);
      await failsWith(fixture.call('doctor', { restore: 'fresh' }, TOWER), 'not-authorized');
      assert.equal(fixture.stateDir.read('state.json'), content);

      assert.deepEqual(codes(await fixture.must('doctor', { restore: 'last-good' })), []);
      assert.equal((await fixture.mission('M1')).status, 'planned');
      assert.equal(
        fixture.stateDir.read(readdirSync(fixture.stateDir.path).find((name) => name.endsWith('.old'))),
        content,
      );
    });
  }

  it('starts afresh only when it is unreadable, and then reuses no id', async () => {
    const fixture = await TowerFixture.create();
    await fixture.start(['src']);
    await fixture.plan(['lib']);
    await failsWith(fixture.call('doctor', { restore: 'fresh' }), 'invalid-argument');
    rmSync(join(fixture.stateDir.path, 'state.json'));
    await failsWith(fixture.call('status'), 'state-corrupt', /missing/);
    await fixture.must('doctor', { restore: 'fresh' });
    assert.deepEqual([await fixture.plan(['docs']), (await fixture.must('status')).total], ['M3', 1]);
  });

  it('names the holder of its lock, lets reads through, and gives the lock up only to doctor', async () => {
    const fixture = await TowerFixture.create();
    await fixture.plan(['src']);
    const lockFor = (pid) =>
      fixture.stateDir.write({ 'state.lock': JSON.stringify({ pid, host: hostname(), token: 't', at: 0 }) });
    lockFor(process.pid);
    assert.deepEqual(
      [(await fixture.must('status')).total, (await fixture.must('doctor', { fix: true })).fixed],
      [1, []],
    );

    const dead = spawnSync(process.execPath, ['--version']).pid;
    lockFor(dead);
    await failsWith(fixture.plan(['lib']), 'state-locked', new RegExp(`${dead}.*no longer running`));
    assert.deepEqual(codes(await fixture.must('doctor')), ['stale-lock']);
    await fixture.must('doctor', { fix: true });
    assert.equal(await fixture.plan(['lib']), 'M2');
  });

  it('moves closed missions to the archive, and still lists and counts them', async () => {
    const fixture = await TowerFixture.create();
    await fixture.must('plan', {
      missions: ['a', 'b', 'c', 'd', 'e'].map((title) => ({ title, scope: [title] })),
    });
    for (const id of ['M1', 'M2', 'M4']) await fixture.abandon(id);
    const page = async (args) => (await fixture.must('status', args)).missions.map(({ id }) => id);
    assert.deepEqual(
      JSON.parse(fixture.stateDir.read('state.json')).missions.map(({ id }) => id),
      ['M3', 'M5'],
    );
    assert.deepEqual(
      [await page({}), await page({ offset: 1, limit: 2 }), await page({ offset: 4 })],
      [['M3', 'M5', 'M4', 'M2', 'M1'], ['M5', 'M4'], ['M1']],
    );
    assert.deepEqual(
      [(await fixture.must('status')).total, (await fixture.mission('M2')).notes],
      [5, ['Not needed.']],
    );
  });

  it('skips a torn line of history, and loses none after it', async () => {
    const fixture = await TowerFixture.create();
    const id = await fixture.plan(['src']);
    appendFileSync(join(fixture.stateDir.path, 'activity.jsonl'), '{"at":"2026');
    await fixture.must('mission', { id, note: 'After' });
    assert.deepEqual(
      (await fixture.tower.missionDetail(id)).history.map(({ text }) => text),
      ['planned', 'note: After'],
    );
  });
});

describe('the configuration', () => {
  const TEXT =
    '// Ours\n{\n  "review": { "requireReview": true, },\n  "Spawn.Max_Live_Workers": 2,\n  "spawn": { "runtime": "Manual" },\n}\n';
  const SAVED = {
    plainly: TEXT,
    'with a BOM and CRLF': `\ufeff${TEXT.replaceAll('\n', '\r\n')}`,
    'as UTF-16': Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
    'as UTF-16, big-endian': Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16(),
  };
  for (const [how, content] of Object.entries(SAVED)) {
    it(`is read when saved ${how}, over the editor's settings`, async () => {
      const fixture = await TowerFixture.create();
      await fixture.tower.mirrorSettings({ common: { 'review.requireReview': false, 'checks.batch': true } });
      fixture.stateDir.write({ 'config.json': content });
      const config = await fixture.tower.config();
      const keys = [
        'review.requireReview',
        'spawn.maxLiveWorkers',
        'spawn.runtime',
        'checks.batch',
        'review.maxRounds',
      ];
      assert.deepEqual(
        keys.map((key) => config[key]),
        [true, 2, 'manual', true, 5],
      );
    });
  }

  it('stops every gate from being skipped when it is wrong, and names the key and line', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ a: 'a' });
    for (const [content, message] of [
      [
        '{\n"review": {\n"requireReveiw": true}}',
        /line 3: unknown key review\.requireReveiw.*review\.requireReview/,
      ],
      ['{\n"review.requireReview": "yes"}', /line 2: review\.requireReview/],
      ['{"checks": {"batch": true},\n"checks.batch": false}', /line 2: checks\.batch is set twice/],
      ['{\n\n"checks": ', /line 3: not valid JSON/],
      ['[]', /must be an object/],
    ]) {
      fixture.stateDir.write({ 'config.json': content });
      await failsWith(fixture.call('merge', { id }), 'config-invalid', message);
    }
    assert.deepEqual(codes(await fixture.must('doctor')), ['config-invalid']);
  });
});

describe('watching', () => {
  it('notices the state, the configuration, a commit in a new worktree and one on the base', async () => {
    const fixture = await TowerFixture.create();
    const elsewhere = await TowerFixture.on(fixture.repo);
    let seen;
    let looks = Promise.resolve();
    const look = async () => void (seen = (await fixture.tower.overview()).missions[0]);
    const watcher = fixture.tower.watch(() => (looks = looks.then(look)));
    const blockers = () => seen?.blockers.map(({ code }) => code) ?? [];
    try {
      const { tree } = await elsewhere.start(['src']);
      await eventually('the spawn', () => seen?.mission.status === 'active');
      tree.commit({ 'src/a': '1\n2\n' });
      await eventually('the commit', () => seen.files.length > 0);
      assert.deepEqual(seen.files, [{ path: 'src/a', status: 'added', added: 2, removed: 0 }]);
      fixture.repo.commit({ b: 'b' });
      await eventually('the base', () => blockers().includes('stale-base'));
      fixture.configure({ 'review.requireReview': true });
      await eventually('the configuration', () => blockers().includes('no-review'));
    } finally {
      watcher.dispose();
      await looks;
    }
  });
});
