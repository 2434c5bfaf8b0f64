import assert from 'node:assert/strict';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { ScriptedDsh } from '../support/dsh';
import { Folder } from '../support/repository';
import { eventually } from '../support/scratch';
import { failsWith, TowerFixture } from '../support/tower';

const commit = (message: string) => call('tower_commit', { message });
const complete = (report = 'Finished.') => call('tower_complete', { report });

describe('Tower with real DSH agents', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let host: { stop(): Promise<void> };

  const startHost = async () => (host = await fixture.tower.host({ runtimes: dsh.runtimes, mcpUrl: '' }));
  const agent = async (name: string) =>
    (await fixture.must('roster')).roster.find((row) => row.name === name);
  const reaches = (name: string, state: string) =>
    eventually(`${name} to be ${state}`, async () => (await agent(name))?.state === state);
  const spawn = async (missionId: string, role = 'worker') =>
    new Folder((await fixture.must('spawn', { missionId, role })).worktree.path);

  before(async () => (dsh = await ScriptedDsh.start()));
  after(() => dsh.dispose());
  beforeEach(async () => {
    dsh.model.reset();
    fixture = await TowerFixture.create({ 'price.txt': 'ten\n' });
    await startHost();
  });
  afterEach(async () => {
    await host.stop();
    await fixture.tower.dispose();
  });

  it('takes a mission through work, review, fix, second review and merge', async () => {
    fixture.configure({ 'review.requireReview': true });
    const findings = [{ text: 'It should be 12.', file: 'price.txt', line: 1 }];
    dsh.model
      .when(
        'You are worker-m1',
        bash('echo 11 > price.txt; git commit -am Direct'),
        commit('Raise'),
        complete(),
        say('Over.'),
      )
      .when(
        'price.txt:1: It should be 12.',
        bash('echo 12 > price.txt'),
        commit('Correct'),
        complete('Fixed.'),
      )
      .when(
        'You are reviewer-m1',
        call('write', { file_path: 'meddling.txt', content: '' }),
        call('tower_diff'),
        call('tower_review', { status: 'p1', merge: 'fix-then-merge', findings }),
        say('Sent back.'),
        call('tower_diff'),
        call('tower_review', { status: 'clean', merge: 'merge' }),
      );
    const id = await fixture.plan(['price.txt']);
    const tree = await spawn(id);
    await reaches('worker-m1', 'idle');
    assert.deepEqual(await fixture.gates(id), ['no-review']);

    await spawn(id, 'reviewer');
    await eventually('the gates to pass', async () => (await fixture.gates(id)).length === 0);
    const { mergedCommit } = await fixture.must('merge', { missionId: id });

    assert.equal(fixture.repo.read('price.txt'), '12\n');
    assert.deepEqual(fixture.parentsOf(mergedCommit)[1], tree.head());
    // The sandbox refused the plain `git commit`, and the reviewer could not write.
    assert.equal(tree.git('log', '--format=%s'), 'Correct\nRaise\nStart');
    assert.equal(tree.has('meddling.txt'), false);
    const { results } = dsh.model.requestsFor('You are reviewer-m1').at(-1)!;
    assert.match(results[1], /\+11/);
    assert.match(results[3], /\+12/);
  });

  it('shows a worker whose turn ends without completing, with its last words', async () => {
    dsh.model.when('# Mission M1', { text: 'I cannot find the price list.', tokens: 30 });
    const id = await fixture.plan(['price.txt']);
    await spawn(id);
    await reaches('worker-m1', 'idle');
    const { attention, lastWords, tokensUsed } = await agent('worker-m1');
    assert.match(attention, /without completing the mission/);
    assert.deepEqual([lastWords, tokensUsed], ['I cannot find the price list.', 30]);
    assert.equal((await fixture.mission(id)).status, 'active');
  });

  for (const [event, happen] of [
    ['DSH crashes', () => dsh.crash()],
    ['the host is restarted', () => host.stop().then(startHost)],
  ] as const) {
    it(`resumes the same conversation in the same worktree after ${event}`, async () => {
      dsh.model.when(
        '# Mission M1',
        bash('echo 11 > price.txt; echo Halfway'),
        hang(),
        commit('Raise'),
        complete(),
      );
      const id = await fixture.plan(['price.txt']);
      await spawn(id);
      await eventually('the second request', () => dsh.model.requests[1]);
      await happen();
      await reaches('worker-m1', 'interrupted');

      assert.deepEqual((await fixture.must('adopt', { resume: true })).resumed, ['worker-m1']);
      await reaches('worker-m1', 'idle');
      await fixture.must('merge', { missionId: id });
      assert.equal(fixture.repo.read('price.txt'), '11\n');
      assert.equal(new Set(dsh.model.requests.map(({ conversation }) => conversation)).size, 1);
      assert.match(dsh.model.requests.at(-1)!.results[0], /Halfway/);
    });
  }

  it('leaves a mission planned, with no worktree, when its agent cannot start', async () => {
    fixture.configure({ 'agents.dsh.command': 'no-such-dsh' });
    await failsWith(spawn(await fixture.plan(['a'])), 'spawn-unavailable');
    const { status, worktree, owner } = await fixture.mission('M1');
    assert.deepEqual(
      [status, worktree, owner, fixture.repo.git('branch', '--list', 'tower/*')],
      ['planned', null, null, ''],
    );
  });

  it('has a read-only planner propose missions, and stores none', async () => {
    const missions = [{ title: 'Raise the price', scope: ['price.txt'] }];
    dsh.model.when(
      'Make more money',
      call('read', { file_path: 'price.txt' }),
      call('tower_plan', { missions }),
      say('One will do.'),
    );
    const proposal = await fixture.must('propose', { goal: 'Make more money' });
    assert.deepEqual([proposal.missions[0].title, proposal.summary], ['Raise the price', 'One will do.']);
    assert.equal((await fixture.must('status')).total, 0);
    const { tools, results } = dsh.model.requests.at(-1)!;
    assert.deepEqual(
      tools.filter((name) => /write|edit|bash|spawn|merge/.test(name)),
      [],
    );
    assert.match(results[0], /ten/);
  });
});
