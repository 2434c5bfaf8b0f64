import assert from 'node:assert/strict';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { TOWER } from '../../src/tower/model/callers';
import { ScriptedDsh } from '../support/dsh';
import { eventually } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const work = (command: string) => [
  bash(command),
  call('tower_commit', { message: 'Work' }),
  call('tower_complete', { report: 'Done.' }),
  say('Over.'),
];

describe('the crew', () => {
  let dsh, fixture, host;
  const agent = async (name) => (await fixture.must('roster')).roster.find((row) => row.name === name);
  const reaches = (name, state) =>
    eventually(`${name} to be ${state}`, async () => (await agent(name))?.state === state);
  const asked = (text) => eventually(`the model to hear "${text}"`, () => dsh.model.requestsFor(text)[0]);
  const tell = (to, subject, caller = TOWER, more = {}) =>
    fixture.must('send', { to, subject, body: '', ...more }, caller);
  const spawn = async (scope) => fixture.must('spawn', { id: await fixture.plan([scope]) });

  before(async () => (dsh = await ScriptedDsh.start()));
  after(() => dsh.dispose());
  beforeEach(async () => {
    dsh.model.reset();
    fixture = await TowerFixture.create();
    host = await fixture.tower.host({ runtimes: dsh.runtimes, mcpUrl: '' });
  });
  afterEach(async () => {
    await host.stop();
    await fixture.tower.dispose();
  });

  it('runs no more workers than allowed, and pausing one from elsewhere makes room', async () => {
    fixture.configure({ 'spawn.maxLiveWorkers': 1 });
    dsh.model.when('You are worker-m1', hang());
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

  it('lets an agent wake a worker, unless a person stopped it', async () => {
    dsh.model.when('You are worker-m1', hang(), hang());
    await spawn('a');
    await asked('You are worker-m1');
    await tell('worker-m1', 'Change of plan', TOWER, { interrupt: true });
    await asked('Change of plan');

    assert.equal((await fixture.must('interrupt', { to: 'worker-m1' })).stopped, true);
    await tell('worker-m1', 'Carry on');
    // By the time that another worker has had a whole turn, a wake-up would have happened.
    await spawn('b');
    await reaches('worker-m2', 'idle');
    assert.deepEqual(
      [(await agent('worker-m1')).state, dsh.model.requestsFor('Carry on')],
      ['interrupted', []],
    );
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
    assert.deepEqual(dsh.model.requestsFor('Second nudge'), []);
    assert.match((await fixture.mission('M1')).blockers[0], /spawn\.maxWakes/);
  });

  it('stops a worker at spawn.maxTokens', async () => {
    fixture.configure({ 'spawn.maxTokens': 5000 });
    dsh.model.when('You are worker-m1', { ...call('tower_status'), tokens: 6000 }, hang());
    await spawn('a');
    await reaches('worker-m1', 'interrupted');
    assert.match((await fixture.mission('M1')).blockers[0], /spawn\.maxTokens/);
    assert.ok((await agent('worker-m1')).tokensUsed >= 6000);
  });

  it('stops the worker of an abandoned mission', async () => {
    dsh.model.when('You are worker-m1', hang());
    await spawn('a');
    const request = await asked('You are worker-m1');
    await fixture.abandon('M1');
    await eventually('the abort', () => request.state === 'aborted');
    assert.equal((await agent('worker-m1')).state, 'retired');
  });

  it('leaves a mission planned, with no worktree, when its agent cannot start', async () => {
    fixture.configure({ 'agents.dsh.command': 'no-such-dsh' });
    await failsWith(spawn('a'), 'spawn-unavailable');
    const { status, worktree, owner } = await fixture.mission('M1');
    assert.deepEqual(
      [status, worktree, owner, fixture.repo.git('branch', '--list', 'tower/*')],
      ['planned', null, null, ''],
    );
  });

  it('runs a plan: in order, within the limit, reviewed, checked and landed', async () => {
    const checks = {
      commands: ['git diff --quiet 4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD -- b/broken'],
    };
    fixture.configure({ 'spawn.maxLiveWorkers': 2, 'review.requireReview': true, checks });
    const clean = [call('tower_review', { status: 'clean', merge: 'merge' }), say('Fine.')];
    dsh.model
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
