import assert from 'node:assert/strict';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { TOWER } from '../../src/tower/model/callers';
import { MISSION_STATUSES } from '../../src/tower/model/records';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe('init', () => {
  it('is idempotent, and changes the base only when asked and every mission is closed', async () => {
    const fixture = await TowerFixture.create();
    fixture.repo.git('branch', 'next');
    assert.deepEqual(
      [(await fixture.must('init')).created, (await fixture.must('init', { base: 'main' })).created],
      [true, false],
    );
    await failsWith(fixture.call('init', { base: 'next' }), 'invalid-argument', /reanchor/);
    await failsWith(fixture.call('init', { base: '--all', reanchor: true }), 'invalid-argument');
    const id = await fixture.plan(['src']);
    await failsWith(fixture.call('init', { base: 'next', reanchor: true }), 'invalid-transition', /M1/);
    await fixture.abandon(id);
    assert.equal((await fixture.must('init', { base: 'next', reanchor: true })).base, 'next');
  });
});

describe('plan', () => {
  it('stores nothing of a faulty plan, and lists all its problems', async () => {
    const fixture = await TowerFixture.create();
    const missions = [
      { title: 'Fine', scope: ['a'] },
      { title: 'No scope' },
      { title: 'Unknown', scope: ['/b'], deps: ['M77'] },
      { title: 'Hen', scope: ['c'], key: 'hen', deps: ['egg'] },
      { title: 'Egg', scope: ['d'], key: 'egg', deps: ['hen'] },
    ];
    await failsWith(
      fixture.call('plan', { missions }),
      'invalid-argument',
      /\[1\]\.scope.*absolute.*\[2\]\.deps: M77.*Hen.*cycle.*Egg/s,
    );
    await failsWith(
      fixture.call('plan', { missions: [{ title: ' ', scope: ['/abs'], scop: 1 }] }),
      'invalid-argument',
      /title.*unknown parameter "scop"/s,
    );
    assert.equal((await fixture.must('status')).total, 0);
  });

  it('warns, and orders overlapping builds without delaying their start', async () => {
    const fixture = await TowerFixture.create({ 'a/bc.txt': '' });
    const missions = [
      { title: 'One', scope: ['a/b*'] },
      { title: 'Two', scope: ['a/bc*', 'typo'] },
      { title: 'Look', kind: 'survey', scope: ['a'] },
    ];
    const dry = await fixture.must('plan', { missions, dryRun: true });
    assert.equal(fixture.stateDir.has('state.json'), false);
    const stored = await fixture.must('plan', { missions });
    assert.deepEqual(stored.warnings, dry.warnings);
    assert.match(stored.warnings.join('\n'), /^M2: typo matches no tracked file.*\nM2 overlaps M1[^\n]*$/);
    assert.deepEqual(
      stored.missions.map(({ deps }) => deps),
      [[], ['M1'], []],
    );
    await fixture.spawn('M2', { early: false });
  });

  it('holds a spawn back for a declared dependency, unless early', async () => {
    const fixture = await TowerFixture.create();
    const id = await fixture.plan(['b'], { deps: [await fixture.plan(['a'])] });
    await failsWith(
      fixture.spawn(id, { early: false }),
      'invalid-transition',
      /M1.*tower spawn M2 .*--early/s,
    );
    await fixture.spawn(id, { early: true });
  });

  it('takes a plan at the limits, and refuses one past them', async () => {
    const fixture = await TowerFixture.create();
    const missions = Array.from({ length: 500 }, () => ({ title: '𝒳'.repeat(300), scope: ['src'] }));
    assert.equal((await fixture.must('plan', { missions })).missions.at(-1).deps.join(), 'M499');
    await failsWith(
      fixture.call('plan', { missions: [...missions, missions[0]] }),
      'invalid-argument',
      /limit of 500/,
    );
    await failsWith(fixture.plan(['src'], { title: 'x'.repeat(301) }), 'invalid-argument', /limit of 300/);
    await failsWith(fixture.plan(['src'], { context: 'é'.repeat(131_073) }), 'invalid-argument', /256 KiB/);
  });
});

describe('a mission', () => {
  const MOVES = {
    planned: ['abandoned'],
    active: ['blocked', 'paused', 'abandoned'],
    blocked: ['active', 'paused', 'completed', 'abandoned'],
    paused: ['active', 'abandoned'],
    completed: ['active', 'blocked', 'abandoned'],
    merged: [],
    abandoned: [],
  };

  it('moves exactly as the table says', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ a: 'a' });
    const state = JSON.parse(fixture.stateDir.read('state.json'));
    for (const from of MISSION_STATUSES) {
      const reached = [];
      for (const status of MISSION_STATUSES.filter((to) => to !== from)) {
        state.missions[0].status = from;
        fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
        await fixture.must('mission', { id, status, note: 'Why' }).then(
          ({ mission }) => reached.push(mission.status),
          (error) => assert.equal(error.code, 'invalid-transition'),
        );
      }
      assert.deepEqual(reached, MOVES[from], from);
    }
  });

  it('is abandoned only with a note, which revokes its tokens', async () => {
    const fixture = await TowerFixture.create();
    const id = await fixture.plan(['src'], { context: 'Mind the ``` fence', tasks: ['Do it'] });
    const { token, briefing } = await fixture.must('spawn', { id, runtime: 'manual' });
    assert.match(briefing, /1\. \[open\] Do it[^]*````\nMind the ``` fence\n````/);
    assert.equal((await fixture.tower.callerWithToken(token)).missionId, id);
    assert.ok(!fixture.stateDir.read('state.json').includes(token));
    await failsWith(fixture.call('mission', { id, status: 'abandoned' }), 'invalid-argument', /note/);
    await fixture.abandon(id);
    assert.equal(await fixture.tower.callerWithToken(token), undefined);
  });

  it('has one live worker, who hands its mail to a successor', async () => {
    const fixture = await TowerFixture.create();
    const { id, worker } = await fixture.start(['src']);
    await failsWith(fixture.spawn(id), 'invalid-transition', /takeover/);
    await failsWith(fixture.spawn(id, { role: 'reviewer' }), 'invalid-transition', /completed/);
    await failsWith(fixture.call('spawn', { id, takeover: true }), 'spawn-unavailable', /tower serve/);
    await fixture.must('send', { to: worker.name, subject: 'Mind this', body: '' });
    const successor = await fixture.spawn(id, { takeover: true });
    assert.equal((await fixture.must('inbox', {}, successor.worker)).messages[0].subject, 'Mind this');
    await failsWith(fixture.tower.callerNamed(worker.name), 'not-authorized', /retired/);
  });

  it('completes only with nothing left open', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree, worker } = await fixture.start(['src'], { tasks: ['First', 'Second'] });
    const complete = async () => codesOf(await fixture.call('complete', { report: 'Done' }, worker));
    tree.write({ 'src/a': 'a' });
    await fixture.must('mission', { blocker: 'No key' }, worker);
    await fixture.must('send', { to: worker.name, subject: 'Here is the key', body: '' });
    assert.deepEqual(await complete(), [
      'tasks-open',
      'blockers-present',
      'worktree-dirty',
      'nothing-to-merge',
      'unread-messages',
    ]);

    await failsWith(
      fixture.call('mission', { taskDone: 'Third' }, worker),
      'invalid-argument',
      /1\. First, 2\. Second/,
    );
    await fixture.must('mission', { taskDone: 'first', taskDrop: [2], clearBlockers: true }, worker);
    await fixture.must('commit', { message: 'Add a' }, worker);
    await fixture.must('inbox', {}, worker);
    await failsWith(fixture.call('complete', { id, report: 'Done' }, TOWER), 'not-authorized');
    assert.deepEqual(await complete(), []);
  });

  it('gets a wider scope only when the tower grants the request', async () => {
    const fixture = await TowerFixture.create();
    const { id, worker } = await fixture.start(['src', '!src/gen']);
    const asked = await fixture.must('mission', { scope: ['docs/', 'src/gen'] }, worker);
    assert.deepEqual(
      [asked.mission.scope, asked.mission.scopeRequest],
      [
        ['src', '!src/gen'],
        ['docs', 'src/gen'],
      ],
    );
    assert.match((await fixture.must('inbox')).messages[0].subject, /wider scope/);
    await failsWith(fixture.call('mission', { grantScope: true }, worker), 'not-authorized');
    assert.deepEqual((await fixture.must('mission', { id, grantScope: true })).mission.scope, [
      'src',
      'docs',
      'src/gen',
    ]);
  });

  it('goes round the review loop until review.maxRounds, and then waits for a person', async () => {
    const fixture = await TowerFixture.create(undefined, { review: { requireReview: true, maxRounds: 2 } });
    const job = await fixture.completed({ a: '1' });
    const { worker: reviewer } = await fixture.spawn(job.id, { role: 'reviewer' });
    const verdict = {
      status: 'P1',
      merge: 'fix-then-merge',
      findings: [{ text: 'Wrong', file: 'a', line: 1 }, 'Also wrong'],
    };
    assert.equal((await fixture.must('review', verdict, reviewer)).missionStatus, 'active');
    assert.match(
      (await fixture.must('inbox', {}, job.worker)).messages[0].body,
      /- a:1: Wrong\n- Also wrong/,
    );

    const tip = job.tree.commit({ a: '2' });
    await fixture.complete(job);
    await fixture.must('inbox', {}, reviewer);
    const second = await fixture.must('review', verdict, reviewer);
    assert.deepEqual([second.review.commit, second.missionStatus], [tip, 'blocked']);
    await failsWith(fixture.call('mission', { id: job.id, status: 'active' }, TOWER), 'not-authorized');
    await failsWith(fixture.call('mission', { clearBlockers: true }, job.worker), 'not-authorized');
    assert.deepEqual((await fixture.must('mission', { id: job.id, status: 'active' })).mission.blockers, []);
  });
});

describe('the scope gate', () => {
  const strays = async (fixture, id) =>
    (await fixture.call('preflight', { id })).blockers.find(({ code }) => code === 'out-of-scope')?.files;

  it('names the old path of a file that was moved in', async () => {
    const fixture = await TowerFixture.create({ 'lib/a.txt': 'content\n'.repeat(20), 'src/keep': '' });
    const { id, tree } = await fixture.start(['src']);
    tree.git('mv', 'lib/a.txt', 'src/a.txt');
    tree.commit({});
    assert.deepEqual(await strays(fixture, id), ['lib/a.txt']);
  });

  it('matches and shows odd names as they are', async () => {
    const names = ['-rf', ':(glob)*', 'a b', 'new\nline', 'quo"te', 'é', '日本語'];
    const fixture = await TowerFixture.create();
    const { id, tree, worker } = await fixture.start(['in']);
    tree.write(Object.fromEntries(names.map((name) => [`in/${name}`, name])));
    for (const name of names) {
      assert.deepEqual(
        (await fixture.must('commit', { message: name, paths: [`in/${name}`] }, worker)).files,
        [`in/${name}`],
      );
    }
    assert.deepEqual((await fixture.must('diff', { id, paths: ['in/:(glob)*'] })).files, ['in/:(glob)*']);
    tree.commit(Object.fromEntries(names.map((name) => [name, name])));
    assert.deepEqual(await strays(fixture, id), names);
  });

  it('counts a mode, a symlink and a submodule pointer', async () => {
    const fixture = await TowerFixture.create({ 'run.sh': '' });
    fixture.repo.git('config', 'diff.ignoreSubmodules', 'all');
    const { id, tree } = await fixture.start(['src']);
    chmodSync(join(tree.path, 'run.sh'), 0o755);
    symlinkSync('run.sh', join(tree.path, 'link'));
    tree.git('add', '--all');
    tree.git('update-index', '--add', '--cacheinfo', `160000,${tree.head()},module`);
    tree.git('commit', '-m', 'Subtle');
    assert.deepEqual(await strays(fixture, id), ['link', 'module', 'run.sh']);
  });
});

describe('a worker', () => {
  it('cannot commit outside its scope, except to put a file back', async () => {
    const fixture = await TowerFixture.create({ 'lib/a': 'a' });
    const { id, tree, worker } = await fixture.start(['src']);
    tree.write({ 'src/b': 'b', 'lib/a': 'strayed' });
    tree.git('add', 'lib/a');
    assert.deepEqual((await fixture.call('commit', { message: 'Both' }, worker)).blockers[0].files, [
      'lib/a',
    ]);
    await fixture.must('commit', { message: 'Mine', paths: ['./src/'] }, worker);
    assert.deepEqual((await fixture.must('diff', { id })).files, ['src/b']);

    tree.commit({});
    tree.write({ 'lib/a': 'a' });
    await fixture.must('commit', { message: 'Put it back' }, worker);
    assert.deepEqual((await fixture.must('diff', { id })).files, ['src/b']);
  });

  it('discards only what it names, and every discard stays in the rescue ref', async () => {
    const fixture = await TowerFixture.create({ a: 'a', b: 'b' });
    const { id, tree, worker } = await fixture.start(['**']);
    tree.write({ a: 'first', b: 'kept', 'new/c': 'staged' });
    tree.git('add', 'new');
    await failsWith(fixture.call('discard', { paths: ['../x'] }, worker), 'invalid-argument');
    await fixture.must('discard', { paths: ['a', 'new'] }, worker);
    assert.deepEqual([tree.git('status', '--porcelain'), tree.has('new')], [' M b', false]);
    tree.write({ a: 'second' });
    const { rescueRef } = await fixture.must('discard', { id, paths: ['a'] });
    const saved = fixture.repo.git('log', '--patch', '--diff-merges=first-parent', rescueRef);
    for (const content of ['first', 'second', 'staged']) assert.ok(saved.includes(`+${content}`), content);
  });

  it('gets a patch that is cut at maxBytes, between characters', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ a: '日'.repeat(50_000) });
    for (const maxBytes of [1000, 1001, 1002]) {
      const { patch, truncated, commits } = await fixture.must('diff', { id, maxBytes });
      assert.ok(
        truncated && Buffer.byteLength(patch) <= maxBytes && patch.endsWith('日') && commits.length === 1,
      );
    }
    assert.equal((await fixture.must('diff', { id, maxBytes: 1_000_000 })).truncated, false);
  });
});
