import assert from 'node:assert/strict';
import { openForge } from '../../../src/forges/open';
import { sleep, systemClock } from '../../../src/platform/clock';
import { TERMINAL, TOWER } from '../../../src/tower/model/callers';
import type { TowerOptions } from '../../../src/tower/tower';
import { Folder } from '../../support/repository';
import { eventually, scratchFolder } from '../../support/scratch';
import { bash, call, say } from '../../../scripts/scripted-model';
import { ScriptedAgent } from '../../support/scripted-agent';
import { codesOf, failsWith, TowerFixture } from '../../support/tower';
import { type GitHubStandIn, startGitHub } from './forges';
import { cloneOf, publishProject, tipOnForge } from './journey-team';

describe('a pull request that meets trouble', () => {
  let forge: GitHubStandIn, fixture: TowerFixture, host: { stop(): Promise<void> } | undefined;
  let environment: NodeJS.ProcessEnv;

  async function open(config: object = {}, options: TowerOptions = {}) {
    forge = await startGitHub();
    environment = forge.env;
    publishProject(forge, { 'a.txt': 'one\n' });
    fixture = await TowerFixture.on(cloneOf(forge), {
      openForge: (request) => openForge({ ...request, environment }),
      ...options,
    });
    fixture.configure({
      ...forge.config,
      'spawn.runtime': 'manual',
      'forge.requestsPerMinute': 900,
      ...config,
    });
  }

  /** M1, with an open pull request. */
  async function proposed(config?: object) {
    await open(config);
    const job = await fixture.completed({ 'a.txt': 'two\n' }, ['*.txt']);
    const { pullRequest } = await fixture.must('pr', { missionId: job.id });
    return { ...job, missionId: job.id, number: pullRequest.number };
  }

  function teammatePushes(branch: string, files: Record<string, string>, from = branch) {
    const teammate = cloneOf(forge, 'teammate');
    teammate.git('checkout', '--detach', `origin/${from}`);
    const commit = teammate.commit(files, 'By a teammate');
    teammate.git('push', '--force', 'origin', `HEAD:refs/heads/${branch}`);
    return commit;
  }

  const startHost = async (runtimes = {}) => (host = await fixture.tower.host({ runtimes, mcpUrl: '' }));
  const blocker = async (code: string) =>
    (await fixture.call('preflight', { missionId: 'M1' })).blockers.find((each) => each.code === code);
  const states = async () => (await forge.pullRequests()).map(({ state }) => state);

  afterEach(async () => {
    await host?.stop();
    host = undefined;
    await fixture.tower.dispose();
    await forge.stop();
    assert.deepEqual(forge.invalid, []);
  });

  it('is opened once, and is never merged in the clone', async () => {
    const { missionId } = await proposed();
    const start = fixture.repo.head();
    const [again] = await Promise.all([fixture.must('pr', { missionId }), fixture.must('pr', { missionId })]);
    assert.equal(again.action, 'unchanged');
    assert.deepEqual((await fixture.must('land')).landed, []);
    for (const result of [
      await fixture.call('land', { missionIds: [missionId] }),
      await fixture.call('merge', { missionId }),
      await fixture.call('run'),
    ]) {
      assert.deepEqual(codesOf(result), ['pull-request-open']);
    }
    await failsWith(fixture.call('pr', { missionId, merge: true }, TOWER), 'not-authorized');

    // As after a crash between the forge's answer and Tower's record.
    await fixture.must('pr', { missionId, forget: true });
    await fixture.must('pr', { missionId });
    assert.deepEqual([await states(), fixture.repo.head()], [['open'], start]);
  });

  it("is checked on top of the remote's base, with the gates that the team has added there", async () => {
    await open({
      'checks.commands': ['! { grep -q two a.txt && test -e rule.txt; }'],
      'merge.via': 'pull-request',
    });
    const job = await fixture.completed({ 'a.txt': 'two\n' });
    const start = fixture.repo.head();
    assert.deepEqual(codesOf(await fixture.call('merge', { missionId: job.id })), [
      'checks-missing',
      'pull-request-required',
    ]);
    teammatePushes('main', { 'rule.txt': '' });
    assert.deepEqual(codesOf(await fixture.call('land')), ['checks-failed']);
    assert.deepEqual([(await fixture.mission(job.id)).status, job.tree.has('rule.txt')], ['active', true]);

    job.tree.commit({ 'a.txt': 'three\n' });
    await fixture.complete(job);
    teammatePushes('main', { '.tower/config.json': '{ "review.requireReview": true }' });
    assert.deepEqual(codesOf(await fixture.call('land')), ['no-review']);
    assert.deepEqual([tipOnForge(fixture.repo, job.branch), await states()], ['', []]);

    await fixture.review(job.id);
    const { landed, pullRequests } = await fixture.must('land');
    assert.deepEqual([landed, pullRequests.map(({ action }) => action)], [[], ['opened']]);
    assert.deepEqual([tipOnForge(fixture.repo, job.branch), fixture.repo.head()], [job.tree.head(), start]);
  });

  it('pushes nothing without a remote, a sign-in that works, or a forge that answers', async () => {
    await open({ 'merge.via': 'pull-request' });
    const { id: missionId, branch } = await fixture.completed({ 'a.txt': 'two\n' });
    environment = {};
    await failsWith(fixture.call('pr', { missionId }), 'forge-sign-in', /TOKEN/);
    await failsWith(fixture.call('run'), 'forge-sign-in');
    environment = Object.fromEntries(Object.keys(forge.env).map((name) => [name, 'expired']));
    await failsWith(fixture.call('pr', { missionId }), 'forge-sign-in');
    environment = forge.env;
    forge.goDown();
    await failsWith(fixture.call('pr', { missionId }), 'forge-unavailable');
    assert.equal(tipOnForge(fixture.repo, branch), '');
    fixture.repo.git('remote', 'remove', 'origin');
    await failsWith(fixture.call('pr', { missionId }), 'invalid-argument', /git remote add/);
  });

  it('shows an outage and an expired token, and goes on after them', async () => {
    const { missionId, number } = await proposed();
    forge.goDown();
    await startHost();
    await eventually('the outage to show', async () =>
      /is open\. \S/.test((await blocker('pull-request-open'))?.detail ?? ''),
    );
    environment = Object.fromEntries(Object.keys(forge.env).map((name) => [name, 'expired']));
    forge.comeUp();
    assert.match(
      (await eventually('the token to show', () => blocker('pull-request-stalled'))).remedy,
      /token/i,
    );
    await forge.review(number, { by: 'writer', state: 'approved' });
    await forge.merge(number, 'rebase');
    environment = forge.env;
    await eventually(
      'the mission to close',
      async () => (await fixture.mission(missionId)).status === 'merged',
    );
    assert.equal(fixture.repo.read('a.txt'), 'two\n');
    assert.equal((await fixture.mission(missionId)).pullRequest?.reviews[0].state, 'approved');
  });

  it('needs a person once it is closed, and is opened again only when asked', async () => {
    const { missionId, number } = await proposed({ 'merge.via': 'pull-request' });
    await startHost();
    const run = fixture.call('run');
    await forge.close(number);
    assert.deepEqual(codesOf(await run), ['pull-request-closed']);
    for (const result of [
      await fixture.call('pr', { missionId }),
      await fixture.call('land', { missionIds: [missionId] }),
    ]) {
      assert.deepEqual(codesOf(result), ['pull-request-closed']);
    }
    assert.equal((await fixture.must('pr', { missionId, again: true })).action, 'opened');
    assert.deepEqual(await states(), ['closed', 'open']);
  });

  it("takes in a teammate's commit, and leaves a force-push or a stray file to a person", async () => {
    const { missionId, branch, tree } = await proposed();
    const added = teammatePushes(branch, { 'b.txt': 'theirs\n' });
    await fixture.must('pr', { missionId });
    assert.equal(tree.head(), added);

    teammatePushes(branch, { 'stray.md': '' });
    assert.deepEqual(codesOf(await fixture.call('pr', { missionId })), ['remote-branch-moved']);
    assert.deepEqual([tree.head(), (await fixture.mission(missionId)).status], [added, 'completed']);

    const forced = teammatePushes(branch, { 'c.txt': 'instead\n' }, 'main');
    await forge.setStatus(forced, 'ci', 'failed');
    await fixture.must('sync');
    assert.match((await blocker('pull-request-stalled'))!.remedy, /git merge/);
    assert.deepEqual(codesOf(await fixture.call('pr', { missionId })), ['remote-branch-moved']);
    assert.deepEqual([tipOnForge(fixture.repo, branch), tree.head()], [forced, added]);

    await forge.setStatus(forced, 'ci', 'passed');
    tree.git('merge', forced);
    await fixture.must('pr', { missionId });
    assert.deepEqual(
      [tipOnForge(fixture.repo, branch), await fixture.gates(missionId)],
      [tree.head(), ['pull-request-open']],
    );
  });

  it('is merged by Tower only at the head that was shown, and only when nothing objects', async () => {
    const { missionId, number, branch, tree } = await proposed({ 'merge.strategy': 'squash' });
    const refusal = async () => codesOf(await fixture.call('pr', { missionId, merge: true }));
    const head = teammatePushes(branch, { 'b.txt': 'unseen\n' });
    assert.deepEqual(await refusal(), ['tip-moved']);
    await forge.protect('main');
    await failsWith(fixture.call('pr', { missionId, merge: true }), 'forge-refused');
    await forge.setStatus(head, 'ci', 'pending');
    assert.deepEqual(await refusal(), ['pull-request-not-ready']);
    await forge.setStatus(head, 'ci', 'passed');
    await forge.review(number, { by: 'writer', state: 'changes-requested', text: 'No.' });
    assert.deepEqual(await refusal(), ['mission-not-completed']);
    await fixture.complete({ worker: await fixture.tower.callerAt(tree.path) });
    assert.deepEqual(await refusal(), ['pull-request-not-ready']);
    assert.deepEqual(await states(), ['open']);

    await forge.review(number, { by: 'writer', state: 'approved' });
    assert.equal((await fixture.must('pr', { missionId, merge: true })).action, 'merged');
    const { status, mergedCommit } = await fixture.mission(missionId);
    assert.deepEqual(
      [status, mergedCommit, fixture.parentsOf('main').length],
      ['merged', fixture.repo.head(), 1],
    );
    await fixture.must('teardown');
    assert.equal(tree.has('a.txt'), false);
  });

  it('keeps its mission open while the checkout is in the way, or the branch has more work', async () => {
    const { missionId, number, tree } = await proposed();
    await forge.merge(number, 'squash');
    fixture.repo.write({ 'a.txt': 'my edit\n' });
    await startHost();
    assert.match(
      (await eventually('the edit to show', () => blocker('pull-request-stalled'))).detail,
      /a\.txt/,
    );
    assert.equal(fixture.repo.read('a.txt'), 'my edit\n');

    tree.commit({ 'late.txt': 'late\n' });
    fixture.repo.git('checkout', '.');
    await eventually('the late work to show', async () =>
      /without some of the work/.test((await blocker('pull-request-stalled'))?.detail ?? ''),
    );
    assert.deepEqual(
      [fixture.repo.read('a.txt'), (await fixture.mission(missionId)).status],
      ['two\n', 'completed'],
    );
    await fixture.must('pr', { missionId, again: true });
    assert.deepEqual(await states(), ['merged', 'open']);
  });

  it('does not take a fix for merged that was still being checked at the merge', async () => {
    const signals = new Folder(scratchFolder());
    const wait = `! grep -q fix a.txt || { cd '${signals.path}'; touch begun; until [ -e go ]; do sleep 0.05; done; }`;
    const job = await proposed({ 'checks.commands': [wait] });
    const merged = job.tree.head();
    job.tree.write({ 'a.txt': 'fix\n' });
    await fixture.must('commit', { message: 'Fix' }, job.worker);
    assert.equal((await fixture.mission(job.id)).status, 'active');
    await fixture.complete(job);
    const updating = fixture.call('pr', { missionId: job.id });
    await eventually('the check', () => signals.has('begun'));
    await forge.merge(job.number, 'squash');
    await fixture.must('sync');
    signals.write({ go: '' });
    assert.deepEqual(codesOf(await updating), ['pull-request-closed']);
    assert.deepEqual(
      [(await fixture.mission(job.id)).status, tipOnForge(fixture.repo, job.branch)],
      ['completed', merged],
    );
  });

  it('closes after a merge with an unseen suggestion and a deleted branch, wherever the user stands', async () => {
    const { missionId, number, branch } = await proposed({ 'merge.via': 'pull-request' });
    teammatePushes(branch, { 'a.txt': 'two, as suggested\n' });
    await forge.merge(number, 'squash');
    fixture.repo.git('push', 'origin', '--delete', branch);
    fixture.repo.git('switch', '--create', 'mine');
    assert.deepEqual((await fixture.must('land', { missionIds: [missionId] })).landed, [missionId]);
    assert.deepEqual(
      [fixture.repo.git('show', 'main:a.txt'), fixture.repo.read('a.txt')],
      ['two, as suggested', 'one\n'],
    );
    await failsWith(fixture.call('undo', { missionId }), 'invalid-transition', /Revert it on the forge/);
  });

  it('is not opened again for work that the forge has merged unseen', async () => {
    const { missionId, number } = await proposed();
    await fixture.must('pr', { missionId, forget: true });
    await forge.merge(number, 'squash');
    assert.deepEqual(codesOf(await fixture.call('pr', { missionId })), ['nothing-to-merge']);
    assert.deepEqual([(await fixture.must('sync')).closed, await states()], [[missionId], ['merged']]);
  });

  it('keeps Run Plan going through an outage and a conflict, until a failure is left unfixed', async () => {
    await open({ 'merge.via': 'pull-request', 'spawn.runtime': 'dsh' });
    const complete = call('tower_complete', { report: 'Done.' });
    const write = (text: string) => [
      bash(`echo ${text} > a.txt`),
      call('tower_commit', { message: text }),
      complete,
      say('Over.'),
    ];
    await startHost({
      dsh: new ScriptedAgent()
        .when('# Mission M1', ...write('two'))
        .when('Resolve the conflicts', ...write('due'))
        .when('A check failed', complete),
    });
    await fixture.plan(['a.txt']);
    forge.goDown();
    const run = fixture.call('run');
    await eventually('a failed request', () => forge.requests.length > 0);
    forge.comeUp();
    const first = await eventually(
      'the pull request',
      async () => (await fixture.mission('M1')).pullRequest?.head,
    );
    const theirs = teammatePushes('main', { 'a.txt': 'uno\n', 'other.md': '' });
    fixture.repo.git('fetch');
    const resolved = await eventually('the resolution', async () => {
      const { head } = (await fixture.mission('M1')).pullRequest!;
      return head !== first && head;
    });
    assert.deepEqual(fixture.parentsOf(resolved), [first, theirs]);
    await forge.setStatus(resolved, 'ci', 'failed');
    assert.deepEqual(codesOf(await run), ['pull-request-stalled']);
  });

  it("wakes the worker once for each failure, with its log, and within the mission's limit", async () => {
    await open({ 'spawn.maxWakes': 1 });
    const complete = call('tower_complete', { report: 'Done.' });
    const agent = new ScriptedAgent()
      .when(
        '# Mission M1',
        call('bash', { command: 'echo two > a.txt' }),
        call('tower_commit', { message: 'Two' }),
        complete,
        say('Over.'),
      )
      .when('expected three', complete);
    await startHost({ dsh: agent });
    const missionId = await fixture.plan(['a.txt']);
    await fixture.must('spawn', { missionId, runtime: 'dsh' });
    await eventually('the work', async () => (await fixture.gates(missionId)).length === 0);
    const { head } = (await fixture.must('pr', { missionId }, TERMINAL)).pullRequest;

    forge.addCheckRun(head, { name: 'test', conclusion: 'failure', log: 'FAIL: expected three' });
    assert.match(
      (await eventually('the worker to give up', () => blocker('pull-request-stalled'))).detail,
      /No fix.*test/,
    );
    await forge.setStatus(head, 'lint', 'failed');
    await eventually('the limit', async () => (await fixture.mission(missionId)).limitReached);
    assert.equal(agent.requests.at(-1)!.prompt.match(/A check failed on pull request/g)?.length, 1);
  });

  it('costs an idle host ten requests a minute for ten pull requests, and none for none', async () => {
    // Two hundred times as fast as real time. A slow machine only makes the requests fewer.
    const speed = 200;
    const clock = {
      now: systemClock.now,
      monotonic: () => Date.now() * speed,
      after: (ms: number, action: () => void) => systemClock.after(ms > 600_000 ? ms : ms / speed, action),
    };
    await open({ 'forge.requestsPerMinute': undefined, 'merge.via': 'pull-request' });
    for (let index = 0; index < 10; index++) await fixture.completed({ [`${index}.txt`]: '' });
    const { pullRequests } = await fixture.must('land');
    await fixture.must('sync');
    const quick = await TowerFixture.on(fixture.repo, {
      clock,
      openForge: (request) => openForge({ ...request, environment }),
    });
    forge.requests.length = 0;
    host = await quick.tower.host({ runtimes: {}, mcpUrl: '' });
    await eventually('a few minutes', () => forge.requests.length >= 35);
    for (const { at: start } of forge.requests) {
      assert.ok(forge.requests.filter(({ at }) => at >= start && at < start + 60_000 / speed).length <= 10);
    }

    for (const { number } of pullRequests) await forge.close(number);
    await eventually('all to close', async () =>
      (await fixture.must('status')).missions.every(({ pullRequest }) => pullRequest?.state === 'closed'),
    );
    forge.requests.length = 0;
    await sleep(clock, 5 * 60_000);
    assert.deepEqual(forge.requests, []);
  });
});
