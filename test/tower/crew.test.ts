import assert from 'node:assert/strict';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { EDITOR, TERMINAL, TOWER } from '../../src/tower/model/callers';
import { eventually } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const work = (command: string) => [
  bash(command),
  call('tower_commit', { message: 'Work' }),
  call('tower_complete', { report: 'Done.' }),
  say('Over.'),
];

describe('the crew', () => {
  let script: ScriptedAgent, fixture: TowerFixture, host;
  const agent = async (name) => (await fixture.must('roster')).roster.find((row) => row.name === name);
  const reaches = (name, state) =>
    eventually(`${name} to be ${state}`, async () => (await agent(name))?.state === state);
  const asked = (text) => eventually(`an agent to hear "${text}"`, () => script.requestsFor(text)[0]);
  const tell = (to, subject, caller = TOWER, more = {}) =>
    fixture.must('send', { to, subject, body: '', ...more }, caller);
  const spawn = async (scope) => fixture.must('spawn', { id: await fixture.plan([scope]) });

  beforeEach(async () => {
    script = new ScriptedAgent();
    fixture = await TowerFixture.create();
    host = await fixture.tower.host({ runtimes: { dsh: script }, mcpUrl: '' });
  });
  afterEach(async () => {
    await host.stop();
    await fixture.tower.dispose();
  });

  it('runs no more workers than allowed, and pausing one from elsewhere makes room', async () => {
    fixture.configure({ 'spawn.maxLiveWorkers': 1 });
    script.when('You are worker-m1', hang());
    await spawn('a');
    const request = await asked('You are worker-m1');
    await failsWith(spawn('b'), 'worker-limit');
    await fixture.start(['c']);

    await (await TowerFixture.on(fixture.repo)).must('mission', { id: 'M1', status: 'paused' });
    await reaches('worker-m1', 'interrupted');
    await eventually('the abort', () => request.state === 'aborted');
    await fixture.must('spawn', { id: 'M2' });
    await fixture.must('mission', { id: 'M1', status: 'active' });
    await asked('M1 is active again');
  });

  it('gives an undone mission to the agent that did it, and none to one that was done by hand', async () => {
    script.when('You are worker-m1', hang());
    script.when('You are worker-m3', ...work('echo a > a'));
    await spawn('a');
    await fixture.start(['b']);
    for (const id of ['M1', 'M2']) {
      await fixture.abandon(id);
      await fixture.must('undo', { id });
    }
    fixture.configure({ 'spawn.runtime': 'manual' });
    const { landed, failed } = await fixture.call('run');
    assert.deepEqual([landed, failed[0].blockers[0].detail], [['M3'], 'M4 is active. It is done by hand.']);
  });

  it('ends a run with the reason and the action for each stop, or waits for the answer to a scope request', async () => {
    script.when(
      'You are worker-m1',
      call('tower_mission', { scopeAdd: ['c'] }),
      say('Asked.'),
      ...work('echo c > c'),
    );
    script.when('You are worker-m2', hang());
    for (const scope of ['a', 'b', 'd']) await spawn(scope);
    await asked('You are worker-m2');
    await fixture.must('interrupt', { to: 'worker-m2' });
    const { failed } = await fixture.call('run');
    assert.deepEqual(
      failed.map(({ blockers: [{ detail, actions }] }) => [detail, actions[0].operation]),
      [
        ['M1 is active. Its worker asks for a wider scope: c.', 'mission'],
        ['M2 is active. worker-m2 was interrupted.', 'adopt'],
        ['M3 is active. worker-m3 stopped before finishing.', 'send'],
      ],
    );

    let progress = '';
    const onProgress = (text: string) => (progress = text);
    const run = fixture.call('run', { waitForScope: true }, TERMINAL, { onProgress });
    await eventually('the run to wait', () => progress.includes('Asking for a wider scope: M1'));
    await fixture.must('mission', failed[0].blockers[0].actions[0].arguments);
    assert.deepEqual((await run).landed, ['M1']);
  });

  it('briefs a manual worker in the terms of whoever asked', async () => {
    const briefingFor = async (caller, scope: string) =>
      (await fixture.must('spawn', { id: await fixture.plan([scope]), runtime: 'manual' }, caller)).briefing;
    const [inEditor, inTerminal] = [await briefingFor(EDITOR, 'a'), await briefingFor(TERMINAL, 'b')];
    assert.match(inEditor, /Scope: a[^]*4\. Click Mark Complete/);
    assert.match(inTerminal, /`tower complete -m/);
    assert.doesNotMatch(inEditor + inTerminal, /tower_|sandbox|your turn/);
    assert.match(await briefingFor(TOWER, 'c'), /`tower_commit`/);
  });

  it('tells a person at a terminal only the steps that apply to the mission', async () => {
    const missions = [
      { title: 'Build', scope: ['a'] },
      { title: 'Look', kind: 'survey' as const, tasks: ['Read it'] },
    ];
    await fixture.must('plan', { missions });
    const briefingOf = async (id: string) =>
      (await fixture.must('spawn', { id, runtime: 'manual' }, TERMINAL)).briefing;
    const [build, survey] = [await briefingOf('M1'), await briefingOf('M2')];
    assert.doesNotMatch(build, /survey|--task-done/);
    assert.match(survey, /change no file[^]*--task-done/);
    assert.doesNotMatch(survey, /tower commit|tower check/);
  });

  it('lets an agent wake a worker, unless a person stopped it', async () => {
    script.when('You are worker-m1', hang(), hang());
    await spawn('a');
    await asked('You are worker-m1');
    await tell('worker-m1', 'Change of plan', TOWER, { interrupt: true });
    await asked('Change of plan');

    assert.equal((await fixture.must('interrupt', { to: 'worker-m1' })).stopped, true);
    await tell('worker-m1', 'Carry on');
    // By the time that another worker has had a whole turn, a wake-up would have happened.
    await spawn('b');
    await reaches('worker-m2', 'idle');
    assert.deepEqual([(await agent('worker-m1')).state, script.requestsFor('Carry on')], ['interrupted', []]);
    await fixture.must('adopt', { resume: true });
    await asked('Carry on');
  });

  it('blocks a mission at spawn.maxWakes', async () => {
    fixture.configure({ 'spawn.maxWakes': 1 });
    await spawn('a');
    await reaches('worker-m1', 'idle');
    await tell('worker-m1', 'First nudge');
    await asked('First nudge');
    await reaches('worker-m1', 'idle');
    await tell('worker-m1', 'Second nudge');
    await eventually('the block', async () => (await fixture.mission('M1')).status === 'blocked');
    assert.deepEqual(script.requestsFor('Second nudge'), []);
    assert.match((await fixture.mission('M1')).blockers[0], /spawn\.maxWakes/);
  });

  it('stops a worker at spawn.maxTokens', async () => {
    fixture.configure({ 'spawn.maxTokens': 5000 });
    script.when('You are worker-m1', { ...call('tower_status'), tokens: 6000 }, hang());
    await spawn('a');
    await reaches('worker-m1', 'interrupted');
    assert.match((await fixture.mission('M1')).blockers[0], /spawn\.maxTokens/);
    assert.ok((await agent('worker-m1')).tokensUsed >= 6000);
  });

  it('stops the worker of an abandoned mission', async () => {
    script.when('You are worker-m1', hang());
    await spawn('a');
    const request = await asked('You are worker-m1');
    await fixture.abandon('M1');
    await eventually('the abort', () => request.state === 'aborted');
    assert.equal((await agent('worker-m1')).state, 'retired');
  });

  it('sees a conflict coming, has the worker resolve it, and lands it', async () => {
    script.when(
      '# Mission M1',
      bash('echo eleven > price.txt'),
      call('tower_commit', { message: 'Raise' }),
      say('Nearly there.'),
      call('tower_complete', { report: 'Finished.' }),
      say('Over.'),
      call('tower_commit', { message: 'Too early' }),
      bash('echo eleven euros > price.txt'),
      call('tower_commit', { message: 'Keep both' }),
      call('tower_complete', { report: 'Resolved.' }),
    );
    fixture.repo.commit({ 'price.txt': 'ten\n' });
    const id = await fixture.plan(['price.txt']);
    await fixture.must('spawn', { id });
    await reaches('worker-m1', 'idle');
    fixture.repo.commit({ 'price.txt': 'ten euros\n' });
    assert.deepEqual((await fixture.mission(id)).conflicts, [{ with: 'main', files: ['price.txt'] }]);

    await fixture.must('send', { to: 'worker-m1', subject: 'Finish', body: 'Please complete.' });
    await eventually('completion', async () => (await fixture.gates(id)).join() === 'stale-base');
    const { landed } = await fixture.must('run');
    assert.deepEqual([landed, fixture.repo.read('price.txt')], [[id], 'eleven euros\n']);
    const refusals = script.requests.at(-1).results.filter((text) => text.includes('"ok":false'));
    assert.deepEqual(
      refusals.map((text) => codesOf(JSON.parse(text))),
      [['conflict-markers']],
    );
  });

  it('runs a plan: in order, within the limit, reviewed, checked and landed', async () => {
    const checks = {
      commands: ['git diff --quiet 4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD -- b/broken'],
    };
    fixture.configure({ 'spawn.maxLiveWorkers': 2, 'review.requireReview': true, checks });
    const clean = [call('tower_review', { status: 'clean', merge: 'merge' }), say('Fine.')];
    script
      .when('You are worker-m1', ...work('mkdir a; echo one > a/x'))
      .when('You are worker-m2', ...work('mkdir b; touch b/broken'), ...work('mv b/broken b/mended'))
      .when('You are worker-m3', ...work('mkdir c; cp a/x c/x'))
      .when('You are worker-m4', say('I give up.'))
      .when('You are reviewer-', ...clean);
    const missions = [
      { title: 'One', scope: ['a'], key: 'one' },
      { title: 'Fails its check at first', scope: ['b'] },
      { title: 'Needs one', scope: ['c'], deps: ['one'] },
      { title: 'Never finishes', scope: ['d'] },
    ];
    await fixture.must('plan', { missions });

    const { landed, failed } = await fixture.call('run');
    assert.deepEqual([landed, failed.map(({ missionId }) => missionId)], [['M1', 'M2', 'M3'], ['M4']]);
    assert.ok(codesOf(failed[0]).includes('mission-not-completed'));
    assert.deepEqual(
      [fixture.repo.read('c/x'), fixture.repo.has('b/mended'), fixture.repo.has('b/broken')],
      ['one\n', true, false],
    );
  });
});
