import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { TOWER } from '../../src/tower/callers';
import { createRepository } from '../support/repository';
import { eventually } from '../support/scratch';
import { failsWith, Yard } from '../support/tower';

const codes = ({ problems }) => problems.map(({ code }) => code);

describe('the stored state', () => {
  for (const [what, content, code] of [
    ['torn', '{"format":"tower-scout/1","missions":[', 'state-corrupt'],
    ['empty', '', 'state-corrupt'],
    ['of the wrong shape', '{"format":"tower-scout/1","missions":7}', 'state-corrupt'],
    ['newer', '{"format":"tower-scout/2"}', 'state-unsupported'],
    ["another tool's", '{"schemaVersion":3}', 'state-unsupported'],
  ]) {
    it(`is never overwritten when ${what}, and the last good copy is offered`, async () => {
      const yard = await Yard.create();
      await yard.plan(['src']);
      yard.stateDir.write({ 'state.json': content });
      for (const attempt of [() => yard.plan(['lib']), () => yard.call('status'), () => yard.call('init')]) {
        await failsWith(attempt(), code, /--restore last-good/);
      }
      assert.deepEqual(codes(await yard.must('doctor', { fix: true })), [code]);
      await failsWith(yard.call('doctor', { restore: 'fresh' }, TOWER), 'not-authorized');
      assert.equal(yard.stateDir.read('state.json'), content);

      assert.deepEqual(codes(await yard.must('doctor', { restore: 'last-good' })), []);
      assert.equal((await yard.mission('M1')).status, 'planned');
      assert.equal(
        yard.stateDir.read(readdirSync(yard.stateDir.path).find((name) => name.endsWith('.old'))),
        content,
      );
    });
  }

  it('starts afresh only when it is unreadable, and then reuses no id', async () => {
    const yard = await Yard.create();
    await yard.start(['src']);
    await yard.plan(['lib']);
    await failsWith(yard.call('doctor', { restore: 'fresh' }), 'invalid-argument');
    rmSync(join(yard.stateDir.path, 'state.json'));
    await failsWith(yard.call('status'), 'state-corrupt', /missing/);
    await yard.must('doctor', { restore: 'fresh' });
    assert.deepEqual([await yard.plan(['docs']), (await yard.must('status')).total], ['M3', 1]);
  });

  it('names the holder of its lock, lets reads through, and gives the lock up only to doctor', async () => {
    const yard = await Yard.create();
    await yard.plan(['src']);
    const lockFor = (pid) =>
      yard.stateDir.write({ 'state.lock': JSON.stringify({ pid, host: hostname(), token: 't', at: 0 }) });
    lockFor(process.pid);
    assert.deepEqual(
      [(await yard.must('status')).total, (await yard.must('doctor', { fix: true })).fixed],
      [1, []],
    );

    const dead = spawnSync(process.execPath, ['--version']).pid;
    lockFor(dead);
    await failsWith(yard.plan(['lib']), 'state-locked', new RegExp(`${dead}.*no longer running`));
    assert.deepEqual(codes(await yard.must('doctor')), ['stale-lock']);
    await yard.must('doctor', { fix: true });
    assert.equal(await yard.plan(['lib']), 'M2');
  });

  it('moves closed missions to the archive, and still lists and counts them', async () => {
    const yard = await Yard.create();
    await yard.must('plan', {
      missions: ['a', 'b', 'c', 'd', 'e'].map((title) => ({ title, scope: [title] })),
    });
    for (const id of ['M1', 'M2', 'M4']) await yard.abandon(id);
    const page = async (args) => (await yard.must('status', args)).missions.map(({ id }) => id);
    assert.deepEqual(
      JSON.parse(yard.stateDir.read('state.json')).missions.map(({ id }) => id),
      ['M3', 'M5'],
    );
    assert.deepEqual(
      [await page({}), await page({ offset: 1, limit: 2 }), await page({ offset: 4 })],
      [['M3', 'M5', 'M4', 'M2', 'M1'], ['M5', 'M4'], ['M1']],
    );
    assert.deepEqual(
      [(await yard.must('status')).total, (await yard.mission('M2')).notes],
      [5, ['Not needed.']],
    );
  });

  it('skips a torn line of history, and loses none after it', async () => {
    const yard = await Yard.create();
    const id = await yard.plan(['src']);
    appendFileSync(join(yard.stateDir.path, 'activity.jsonl'), '{"at":"2026');
    await yard.must('mission', { id, note: 'After' });
    assert.deepEqual(
      (await yard.tower.missionDetail(id)).history.map(({ text }) => text),
      ['planned', 'note: After'],
    );
  });

  it('opens whole in the format tower-scout/1', async () => {
    const fixture = join(__dirname, '../fixtures/formats/tower-scout-1');
    const repo = createRepository();
    cpSync(fixture, join(repo.path, '.git/dsh-tower'), { recursive: true });
    const yard = await Yard.on(repo);
    const { total, counts } = await yard.must('status');
    assert.deepEqual([total, counts.merged, counts.abandoned], [5, 1, 1]);
    const config = await yard.tower.config();
    assert.deepEqual(
      [config['review.requireReview'], config['spawn.maxLiveWorkers'], config['review.maxRounds']],
      [true, 3, 2],
    );
    assert.equal((await yard.mission('M1')).report, 'Done.');
    assert.equal((await yard.tower.transcript('M3', 'worker-m3')).at(-1).text, 'Reading the code.');

    await yard.must('finding', { type: 'idea', title: 'A write', summary: 'After opening' });
    const [stored, rewritten] = [
      readFileSync(join(fixture, 'state.json'), 'utf8'),
      yard.stateDir.read('state.json'),
    ].map((text) => JSON.parse(text));
    for (const key of ['missions', 'roster', 'reviews', 'messages']) {
      assert.deepEqual(rewritten[key], stored[key]);
    }
    assert.deepEqual(rewritten.findings.slice(0, -1), stored.findings);
    assert.ok((await yard.must('inbox', { includeRead: true })).messages.some(({ read }) => read));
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
      const yard = await Yard.create();
      await yard.tower.mirrorSettings({ common: { 'review.requireReview': false, 'checks.batch': true } });
      yard.stateDir.write({ 'config.json': content });
      const config = await yard.tower.config();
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
    const yard = await Yard.create();
    const { id } = await yard.completed({ a: 'a' });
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
      yard.stateDir.write({ 'config.json': content });
      await failsWith(yard.call('merge', { id }), 'config-invalid', message);
    }
    assert.deepEqual(codes(await yard.must('doctor')), ['config-invalid']);
  });
});

describe('watching', () => {
  it('notices the state, the configuration, a commit in a new worktree and one on the base', async () => {
    const yard = await Yard.create();
    const elsewhere = await Yard.on(yard.repo);
    let seen;
    let looks = Promise.resolve();
    const look = async () => void (seen = (await yard.tower.overview()).missions[0]);
    const watcher = yard.tower.watch(() => (looks = looks.then(look)));
    const blockers = () => seen?.blockers.map(({ code }) => code) ?? [];
    try {
      const { tree } = await elsewhere.start(['src']);
      await eventually('the spawn', () => seen?.mission.status === 'active');
      tree.commit({ 'src/a': '1\n2\n' });
      await eventually('the commit', () => seen.files.length > 0);
      assert.deepEqual(seen.files, [{ path: 'src/a', status: 'added', added: 2, removed: 0 }]);
      yard.repo.commit({ b: 'b' });
      await eventually('the base', () => blockers().includes('stale-base'));
      yard.configure({ 'review.requireReview': true });
      await eventually('the configuration', () => blockers().includes('no-review'));
    } finally {
      watcher.dispose();
      await looks;
    }
  });
});
