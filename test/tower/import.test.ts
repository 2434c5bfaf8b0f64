import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs/promises';
import { rmSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { EDITOR } from '../../src/tower/model/callers';
import { Folder } from '../support/repository';
import { codesOf, failsWith, type TowerFixture } from '../support/tower';
import { archiveOf, AT, DshTower } from './dsh-tower';

describe('importing from dsh-tower', () => {
  let theirs: DshTower;
  let fixture: TowerFixture;
  beforeEach(async () => ({ fixture } = theirs = await DshTower.create()));

  const importAll = () => fixture.must('import', { yes: true });
  const statuses = async () =>
    Object.fromEntries((await fixture.must('status')).missions.map(({ id, status }) => [id, status]));

  for (const schemaVersion of [1, 3, 5]) {
    it(`takes over version ${schemaVersion}, and a completed mission lands`, async () => {
      const mission = theirs.build('M1', { 'src/new.ts': 'new\n' }, { novelty: { deep: [1] } });
      if (schemaVersion === 1) for (const key of ['tasks', 'deps']) delete mission[key];
      theirs.save(
        {
          schemaVersion,
          missions: [mission],
          reviews: [theirs.review(1, mission)],
          roster: null,
          novelty: 1,
        },
        { 'config.json': { review: schemaVersion === 5 ? { mode: 'required' } : { requireReview: true } } },
      );
      fixture.repo.commit({ 'meanwhile.txt': 'the base has moved' });
      await failsWith(
        fixture.call('land'),
        schemaVersion === 5 ? 'config-invalid' : 'state-unsupported',
        /`tower import`/,
      );

      assert.equal((await importAll()).outcome, 'imported');
      assert.equal((await fixture.tower.config())['review.requireReview'], true);
      assert.deepEqual((await fixture.must('doctor')).problems, []);
      assert.deepEqual((await fixture.must('land')).landed, ['M1']);
      assert.equal(fixture.repo.read('src/new.ts'), 'new\n');
      await fixture.must('teardown');
      assert.equal(fixture.repo.git('worktree', 'list').split('\n').length, 1);
    });
  }

  it('changes nothing in a preview, keeps the originals, and has nothing to do the second time', async () => {
    theirs.saveProject();
    const [before, refs] = [theirs.files(), fixture.repo.git('for-each-ref')];
    const preview = await fixture.must('import');
    assert.deepEqual(theirs.files(), before);
    assert.deepEqual(preview.counts, { missions: 3, reviews: 2, findings: 2, messages: 1 });
    assert.match(preview.leftBehind.join('\n'), /archive\.afterDays[^]*agents w-M4/);

    assert.deepEqual(await importAll(), { ...preview, outcome: 'imported' });
    assert.deepEqual(theirs.files('before-import'), before);
    assert.equal(fixture.repo.git('for-each-ref'), refs);
    const after = theirs.files();
    assert.equal((await importAll()).outcome, 'nothing-to-import');
    assert.deepEqual(theirs.files(), after);
  });

  it('reuses no id, lists every mission, and starts no agent', async () => {
    theirs.saveProject();
    const index = JSON.parse(fixture.stateDir.read('archive/index.json'));
    index.missions.push({ id: 'M9' });
    fixture.stateDir.write({ 'archive/index.json': JSON.stringify(index) });
    assert.match((await importAll()).leftBehind.join('\n'), /M9: the archive lists/);
    assert.deepEqual(await statuses(), { M3: 'completed', M4: 'active', M1: 'merged' });
    assert.deepEqual((await fixture.must('status', { offset: 2 })).missions[0].id, 'M1');
    assert.deepEqual((await fixture.must('roster')).roster, []);

    assert.equal(await fixture.plan(['lib']), 'M10');
    assert.equal((await fixture.must('finding', { type: 'bug', title: 'A', summary: 'B' })).finding.id, 'F6');
    const { review } = await fixture.must('review', { id: 'M3', status: 'clean', merge: 'merge' }, EDITOR);
    assert.equal(review.id, 'R3');
    const { worker } = await fixture.spawn('M4');
    await fixture.must('send', { to: 'tower', subject: 'Back', body: 'At work.' }, worker);
    assert.deepEqual(
      (await fixture.must('inbox')).messages.map(({ id }) => id),
      ['msg-6', 'N7'],
    );
  });

  it("prefers the state's copy of what the archive also holds", async () => {
    const mission = theirs.mission('M1', { status: 'abandoned', notes: ['newer'] });
    const stale = { mission: { ...mission, notes: [] }, reviews: null, findings: [theirs.finding(1)] };
    theirs.save(
      { missions: [mission], findings: [theirs.finding(1, { status: 'fixed' })] },
      archiveOf([stale]),
    );
    await importAll();
    const { total, missions } = await fixture.must('status');
    assert.deepEqual([total, missions[0].notes], [1, ['newer']]);
    assert.deepEqual(
      (await fixture.must('findings')).findings.map(({ status }) => status),
      ['fixed'],
    );
  });

  it('lets a review pass only the commit that it saw, and only if it is the latest by round, then seq', async () => {
    const [moved, outranked, tied, fine] = ['M1', 'M2', 'M3', 'M4'].map((id) =>
      theirs.build(id, { [`src/${id}`]: id }),
    );
    const bad = { status: 'p1-2items', mergeVerdict: 'hold', findings: 'It leaks.' };
    const reviews = [
      theirs.review(1, moved),
      ...[theirs.review(2, outranked, { ...bad, round: 2 }), theirs.review(3, outranked)],
      ...[theirs.review(5, tied, bad), theirs.review(4, tied)],
      theirs.review(6, fine, { reviewer: 'tower' }),
    ];
    new Folder(moved.worktree.path).commit({ 'src/unseen': 'x' });
    theirs.save(
      { missions: [moved, outranked, tied, fine], reviews },
      { 'config.json': { review: { mode: 'required' } } },
    );
    await importAll();
    assert.deepEqual(await fixture.gates('M1'), ['tip-moved']);
    for (const id of ['M2', 'M3']) {
      assert.deepEqual(await fixture.gates(id), ['not-clean', 'review-not-approved']);
    }
    assert.deepEqual((await fixture.tower.missionDetail('M2')).reviews.at(-1).findings, [
      { text: 'It leaks.' },
    ]);
    assert.deepEqual(await fixture.gates('M4'), []);
    fixture.configure({ 'merge.requireApproval': true });
    assert.deepEqual(await fixture.gates('M4'), ['approval-required']);
  });

  it('holds a mission to the scope that it had', async () => {
    const files = ['app/[id]/x', 'app/i/x', '{a}', '!x', 'lib/a.ts', 'lib/deep/b.ts'];
    const scope = ['app/[id]/x', '{a}', '!x', 'lib/*'];
    theirs.save({
      missions: [theirs.build('M1', Object.fromEntries(files.map((name) => [name, name])), { scope })],
    });
    await importAll();
    const { blockers } = await fixture.call('preflight', { id: 'M1' });
    assert.deepEqual(
      blockers.map(({ code, files }) => [code, files]),
      [['out-of-scope', ['app/i/x', 'lib/deep/b.ts']]],
    );
  });

  it('before version 5 lets the blockers decide, and before 4 closes a survey by landing it', async () => {
    const missions = [
      theirs.build('M1', { 'src/a': 'a' }, { blockers: ['Needs a key'] }),
      theirs.build('M2', {}, { status: 'blocked' }),
      theirs.mission('M3', { status: 'abandoned', blockers: ['History'] }),
      theirs.build('M4', {}, { kind: 'survey', scope: [] }),
    ];
    theirs.save({ schemaVersion: 3, base: null, missions });
    assert.match((await importAll()).leftBehind.join('\n'), /M1: its status[^]*The base branch/);
    assert.deepEqual(await statuses(), { M1: 'blocked', M2: 'active', M3: 'abandoned', M4: 'completed' });
    assert.deepEqual((await fixture.must('land')).landed, ['M4']);
  });

  it('closes a completed survey with its result, and lets an unfinished one start again', async () => {
    const survey = { kind: 'survey', scope: [], readCommit: fixture.repo.head() };
    const result = { paths: ['src/main.ts'], symbols: [], notes: 'It is the cache.', plan: null };
    const missions = [
      theirs.mission('M1', {
        ...survey,
        status: 'completed',
        result,
        completionReport: { report: 'Found it.' },
      }),
      theirs.mission('M2', { ...survey, status: 'active' }),
      theirs.build('M3', { 'src/a': 'a' }, { deps: ['M1'] }),
    ];
    theirs.save({ missions });
    await importAll();
    assert.deepEqual(await statuses(), { M1: 'merged', M2: 'planned', M3: 'completed' });
    assert.equal(
      (await fixture.mission('M1')).report,
      'Found it.\n\npaths:\n- src/main.ts\n\nnotes:\n- It is the cache.',
    );
    await fixture.complete(await fixture.spawn('M2'));
    assert.deepEqual((await fixture.must('land')).landed, ['M2', 'M3']);
  });

  it('blocks what dsh-tower would not have merged: unaccepted deliverables, and an unknown dependency', async () => {
    const artifact = { kind: 'artifact', artifacts: ['src/report.pdf'] };
    const accepted = theirs.build('M2', { 'src/b': 'b' }, artifact);
    accepted.acceptance = { by: 'human', tip: fixture.repo.git('rev-parse', accepted.worktree.branch) };
    const waiting = theirs.build('M3', { 'src/c': 'c' }, { deps: ['M4'] });
    theirs.save({ missions: [theirs.build('M1', { 'src/a': 'a' }, artifact), accepted, waiting] });
    assert.match((await importAll()).leftBehind.join('\n'), /deliverables of M1, M2\. In its place/);
    assert.deepEqual(await fixture.gates('M2'), ['approval-required']);
    fixture.configure({});
    assert.deepEqual((await fixture.must('land')).landed, ['M2']);
    assert.deepEqual(await statuses(), { M1: 'blocked', M2: 'merged', M3: 'blocked' });
    assert.equal(await fixture.plan(['lib']), 'M5');
    await fixture.must('mission', { id: 'M1', clearBlockers: true, status: 'completed' });
    assert.deepEqual((await fixture.must('land')).landed, ['M1']);
  });

  it('hands the next worker the uncommitted files, the notes and the unread messages', async () => {
    const tasks = [{ text: 'Draft', status: 'done', note: 'In plain words' }];
    const mission = theirs.build('M1', {}, { status: 'active', tasks, context: 'For beginners' });
    new Folder(mission.worktree.path).write({ 'src/draft.md': 'unsaved' });
    const letter = { from: 'tower', to: 'w-M1', readBy: [], at: AT };
    const messages = [
      { ...letter, id: 'msg-1', subject: 'Stale', readBy: ['w-M1'] },
      { ...letter, id: 'msg-2', subject: 'Shorter', body: 'One page.' },
    ];
    theirs.save({ missions: [mission], messages });
    await importAll();
    const { briefing, worktree } = await fixture.must('spawn', { id: 'M1', runtime: 'manual' });
    assert.match(briefing, /For beginners[^]*In plain words[^]*Shorter\s+One page\./);
    assert.doesNotMatch(briefing, /Stale/);
    assert.equal(new Folder(worktree.path).read('src/draft.md'), 'unsaved');
  });

  it('can undo what dsh-tower merged or gave up', async () => {
    const merged = theirs.merged('M1', { 'src/a': 'a' });
    const dropped = theirs.build('M2', { 'src/b': 'b' }, { status: 'abandoned', worktreeRemovedAt: AT });
    fixture.repo.git('worktree', 'remove', dropped.worktree.path);
    theirs.save({
      missions: [merged, dropped, theirs.mission('M3', { status: 'merged', mergedCommit: 'f'.repeat(40) })],
    });
    assert.match((await importAll()).leftBehind.join('\n'), /merge commits of M3,/);
    for (const [id, file] of [
      ['M1', 'src/a'],
      ['M2', 'src/b'],
    ]) {
      const { mission } = await fixture.must('undo', { id });
      assert.deepEqual([fixture.repo.has(file), new Folder(mission.worktree.path).has(file)], [false, true]);
    }
  });

  it("lets doctor bring back a worktree that is gone, without touching another's", async () => {
    const mission = theirs.build('M1', { 'src/a': 'a' }, { worktreeRemovedAt: AT });
    fixture.repo.git('worktree', 'remove', mission.worktree.path);
    const mine = new Folder(join(fixture.repo.path, '..', 'M1-imported'));
    fixture.repo.git('worktree', 'add', '-b', 'mine', mine.path);
    theirs.save({ missions: [mission] });
    await importAll();
    assert.deepEqual(await fixture.gates('M1'), ['worktree-missing']);
    await fixture.must('doctor', { fix: true });
    await fixture.must('land');
    await fixture.must('teardown');
    assert.deepEqual([fixture.repo.has('src/a'), mine.git('branch', '--show-current')], [true, 'mine']);
  });

  describe('its settings', () => {
    async function convert(config: object) {
      theirs.save({}, { 'config.json': config });
      const { settings, leftBehind } = await importAll();
      const inForce = await fixture.tower.config();
      for (const [key, value] of Object.entries(settings)) assert.deepEqual(inForce[key], value);
      return { settings, inForce, leftBehind: leftBehind.join('\n') };
    }

    it('are renamed, kept or listed', async () => {
      const { settings, leftBehind } = await convert({
        allowAgentControl: false,
        review: { mode: 'required', requireReview: false, maxRoundsPerReviewer: 2 },
        spawn: {
          maxLiveWorkers: 2,
          workerModel: { provider: 'deepseek-official', model: 'm' },
          reviewerModel: { provider: 'ollama', model: 'local' },
          staleMs: 1,
        },
        send: { maxPerMinute: 0 },
        worktrees: { root: null },
        'checks.batch': true,
      });
      assert.deepEqual(settings, {
        'mode.allowAgentControl': false,
        'review.requireReview': true,
        'review.maxRounds': 2,
        'spawn.maxLiveWorkers': 2,
        'spawn.workerModel': 'm',
        'checks.batch': true,
      });
      assert.match(leftBehind, /spawn\.reviewerModel: Tower cannot choose a provider/);
      assert.match(leftBehind, /spawn\.workerModel\.provider, spawn\.staleMs, send\.maxPerMinute\./);
    });

    it("never lift the editor's review gate, a test gate or the refusal of a tool", async () => {
      await fixture.tower.mirrorSettings({ common: { 'review.requireReview': true } });
      const { inForce, leftBehind } = await convert({
        review: { mode: 'optional', requireReview: false },
        gates: { requireTests: true },
        mode: { denyTools: ['deploy'] },
      });
      assert.deepEqual([inForce['review.requireReview'], inForce['merge.requireApproval']], [true, true]);
      assert.ok(['deploy', 'todo*'].every((tool) => inForce['mode.denyTools'].includes(tool)));
      assert.match(leftBehind, /gates\.requireTests.*checks\.commands/);
    });

    it("are imported by themselves where the missions are Tower's", async () => {
      await fixture.plan(['src']);
      const state = fixture.stateDir.read('state.json');
      fixture.configure({ review: { mode: 'required' } });
      assert.deepEqual((await importAll()).settings, { 'review.requireReview': true });
      assert.equal(fixture.stateDir.read('state.json'), state);
    });
  });

  it("is neither offered nor run for files that are not dsh-tower's", async () => {
    const unoffered = /^(?!.*tower import)/s;
    assert.equal((await importAll()).outcome, 'nothing-to-import');
    assert.equal(fixture.repo.has('.git/dsh-tower'), false);
    fixture.configure({ review: { requireReveiw: true }, tests: { commands: [] } });
    await failsWith(fixture.call('status'), 'config-invalid', unoffered);
    assert.equal((await importAll()).outcome, 'nothing-to-import');
    fixture.configure({});
    for (const state of [
      { schemaVersion: 6, missions: [] },
      { schemaVersion: 3 },
      { format: 'tower-scout/99' },
    ]) {
      fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
      for (const name of ['status', 'import']) {
        await failsWith(fixture.call(name), 'state-unsupported', unoffered);
      }
    }
  });

  it('refuses while dsh-tower holds a lock or has an unfinished operation', async () => {
    async function assertRefused(detail: RegExp) {
      const before = theirs.files();
      const result = await fixture.call('import', { yes: true });
      assert.deepEqual(codesOf(result), ['dsh-tower-busy']);
      assert.match(result.blockers[0].detail, detail);
      assert.deepEqual(theirs.files(), before);
    }
    for (const name of ['merge', 'rebase']) {
      theirs.save({ [`${name}Intent`]: { missionId: 'M1' } });
      await assertRefused(new RegExp(`unfinished ${name}`));
    }
    for (const name of ['state.lock', 'git.lock', 'tower.lock']) {
      theirs.save({}, { [name]: { token: 't', pid: 2 ** 22 + 1, at: AT } });
      utimesSync(join(fixture.stateDir.path, name), 0, 0);
      assert.deepEqual((await fixture.must('doctor', { fix: true })).fixed, []);
      await assertRefused(new RegExp(name));
      rmSync(join(fixture.stateDir.path, name));
    }
  });

  it('refuses if dsh-tower writes while the import is being worked out', async () => {
    theirs.save({});
    const files = mock.method(fixture.project.history, 'files', async () => {
      theirs.save({ missions: [theirs.mission('M1')] });
      return [];
    });
    assert.deepEqual(codesOf(await fixture.call('import', { yes: true })), ['dsh-tower-busy']);
    files.mock.restore();
    assert.equal((await importAll()).counts.missions, 1);
  });

  it("never overwrites Tower's own records", async () => {
    await fixture.abandon(await fixture.plan(['src']));
    const record = fixture.stateDir.read('archive/M1.json');
    theirs.save({ missions: [theirs.mission('M1', { status: 'abandoned' })] });
    await failsWith(fixture.call('import', { yes: true }), 'state-unsupported', /records of its own/);
    rmSync(join(fixture.stateDir.path, 'state.last-good.json'));
    await importAll();
    assert.equal(fixture.stateDir.read('before-import/archive/M1.json'), record);
  });

  for (const [how, encode] of Object.entries({
    'a byte order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  })) {
    it(`reads files with ${how}, and keeps them byte for byte`, async () => {
      theirs.saveProject();
      const plain = await fixture.must('import');
      for (const name of Object.keys(theirs.files())) {
        fixture.stateDir.write({ [name]: encode(fixture.stateDir.read(name)) });
      }
      const before = theirs.files();
      await failsWith(fixture.call('status'), 'config-invalid', /`tower import`/);
      assert.deepEqual(await importAll(), { ...plain, outcome: 'imported' });
      assert.deepEqual(theirs.files('before-import'), before);
    });
  }

  it('names a damaged file, the cause and the next step, and changes nothing', async () => {
    theirs.saveProject();
    for (const [name, from, to, code, cause] of [
      ['state.json', /"reviews"[^]*/, '', 'state-corrupt', /JSON/],
      ['state.json', '"completed"', '"done"', 'state-corrupt', /missions\[0\]\.status/],
      ['state.json', '"id": "M4"', '"id": "M3"', 'state-corrupt', /same id/],
      ['state.json', '"id": "M4"', '"id": "../M4"', 'state-corrupt', /missions\[1\]\.id/],
      ['archive/2026.json', '"clean"', '"fine"', 'state-corrupt', /reviews\[0\]\.status.*move it away/],
      ['archive/index.json', '"archiveVersion": 1', '"archiveVersion": 2', 'state-corrupt', /archiveVersion/],
      ['config.json', '"required"', '"strict"', 'config-invalid', /review\.mode/],
      ['config.json', /}\s*$/, '', 'config-invalid', /line \d+.*not valid JSON/],
    ]) {
      const sound = fixture.stateDir.read(name);
      fixture.stateDir.write({ [name]: sound.replace(from, to) });
      const before = theirs.files();
      await assert.rejects(fixture.call('import', { yes: true }), (error) => {
        assert.equal(error.code, code);
        assert.ok(error.message.startsWith(join(fixture.stateDir.path, name)), error.message);
        for (const part of [cause, /import again: `tower import`/]) assert.match(error.message, part);
        return true;
      });
      assert.deepEqual(theirs.files(), before);
      fixture.stateDir.write({ [name]: sound });
    }
  });

  it('is finished by another run, wherever it was cut short, and opens no gate meanwhile', async () => {
    theirs.saveProject();
    const before = theirs.files();
    const deadLock = { pid: spawnSync('git', ['--version']).pid, host: hostname(), token: 't', at: 'then' };
    const { rename } = fs;
    let failures = 0;
    for (let hasFailed = true; hasFailed; failures += Number(hasFailed)) {
      rmSync(fixture.stateDir.path, { recursive: true });
      for (const [name, bytes] of Object.entries(before)) {
        fixture.stateDir.write({ [name]: Buffer.from(bytes, 'latin1') });
      }
      // Every write ends in a rename, so failing each in turn leaves all that a crash could.
      let writes = 0;
      const failing = mock.method(fs, 'rename', (...paths) =>
        writes++ === failures ? Promise.reject(new Error('Disk full')) : rename(...paths),
      );
      hasFailed = await importAll().then(
        () => false,
        ({ message }) => message.startsWith('Disk full'),
      );
      failing.mock.restore();
      if (hasFailed) await failsWith(fixture.call('land'), 'config-invalid', /`tower import`/);
      fixture.stateDir.write({ 'state.lock': JSON.stringify(deadLock) });

      assert.equal((await importAll()).outcome, hasFailed ? 'imported' : 'nothing-to-import');
      assert.deepEqual(await statuses(), { M3: 'completed', M4: 'active', M1: 'merged' });
      assert.equal((await fixture.tower.config())['review.requireReview'], true);
      assert.deepEqual((await fixture.must('doctor')).problems, []);
      const kept = theirs.files('before-import');
      for (const name of Object.keys(before)) assert.equal(kept[name], before[name], name);
    }
    assert.equal(failures, 9);
  });
});
