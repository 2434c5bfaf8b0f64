import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openForge } from '../../../src/forges/open';
import { createRepository } from '../../support/repository';
import { type GitHubStandIn, startGitHub } from './forges';
import { Description } from './github-description';

describe('What is particular to GitHub', () => {
  let server: GitHubStandIn;
  const open = () =>
    openForge({
      ...{ remoteUrl: server.remoteUrl, kind: 'github', url: server.config['forge.url'] },
      ...{ environment: server.env, signal: new AbortController().signal },
    });
  /** The statuses of the replies that a call got. */
  const repliesTo = async (call: () => Promise<unknown>) => {
    const before = server.requests.length;
    await call();
    return server.requests.slice(before).map(({ status }) => status);
  };

  before(async () => {
    server = await startGitHub();
    const clone = createRepository();
    clone.git('switch', '--create', 'work');
    clone.commit({ 'a.txt': 'a\n' });
    const branches = Array.from({ length: 10 }, (_, index) => `b${index}`);
    clone.git('push', server.remoteUrl, 'main', ...branches.map((name) => `work:refs/heads/${name}`));
    const forge = await open();
    for (const head of branches) {
      await forge.create({ base: 'main', head, headRemoteUrl: server.remoteUrl }, { title: head, body: '' });
    }
  });
  afterEach(() => assert.deepEqual(server.invalid, []));
  after(() => server?.stop());

  it('watches ten among hundreds with one conditional request, and misses nothing that was pushed off the page', async () => {
    server.addOtherPullRequests(300);
    const revisions = new Map(Array.from({ length: 10 }, (_, index) => [index + 1, '']));
    const look = async () => {
      const changed = await (await open()).changedSince(revisions);
      for (const { number, revision } of changed) revisions.set(number, revision);
      return changed.map(({ number, state }) => `${number} ${state}`);
    };
    assert.equal((await look()).length, 10);
    assert.deepEqual(await repliesTo(async () => assert.deepEqual(await look(), [])), [304]);

    server.addOtherPullRequests(1);
    await server.merge(1, 'merge');
    assert.deepEqual(await repliesTo(async () => assert.deepEqual(await look(), ['1 merged'])), [200]);

    await server.close(2);
    server.addOtherPullRequests(50);
    assert.deepEqual(await look(), ['2 closed']);
    assert.deepEqual(await repliesTo(look), [304]);

    server.repository.pulls.splice(2, 1);
    server.addOtherPullRequests(50);
    assert.deepEqual(await look(), ['3 closed']);
  });

  it('judges check runs by the latest that ran', async () => {
    const commit = 'c'.repeat(40);
    const runs =
      'again failure, again success, doubled failure, doubled skipped, lint neutral, only cancelled, running, shared success, slow timed_out';
    for (const [name, conclusion] of runs.split(', ').map((run) => run.split(' '))) {
      server.addCheckRun(commit, { name, conclusion });
    }
    await server.setStatus(commit, 'shared', 'failed');
    assert.equal(
      (await (await open()).checks(commit)).map(({ name, state }) => `${name} ${state}`).join(', '),
      'again passed, doubled failed, lint passed, only pending, running pending, shared failed, slow failed',
    );
  });

  it('lets a job replace only one of its own workflow, and asks for the workflows once', async () => {
    const statesAfter = async (commit: string, ...jobs: [workflow: number, conclusion?: string][]) => {
      for (const [workflow, conclusion] of jobs) {
        server.addCheckRun(commit, { name: 'build', workflow, conclusion });
      }
      const look = async () => (await (await open()).checks(commit)).map(({ state }) => state).join();
      const states = await look();
      assert.deepEqual(await repliesTo(async () => assert.equal(await look(), states)), [304, 304]);
      return states;
    };
    const [first, second, third] = ['1', '2', '3'].map((digit) => digit.repeat(40));
    assert.equal(await statesAfter(first, [1, 'failure']), 'failed');
    assert.ok(!server.requests.some(({ path }) => path.includes('/actions/runs')));
    assert.equal(await statesAfter(first, [2, 'success']), 'failed');
    assert.equal(await statesAfter(first, [1, 'success']), 'passed');
    assert.equal(await statesAfter(second, [1], [2, 'success']), 'pending');
    server.repository.workflowRuns = undefined;
    assert.equal(await statesAfter(third, [1, 'failure'], [1, 'success']), 'failed');
  });

  it("gives the end of a job's log without the token, or else the run's output", async () => {
    const commit = 'd'.repeat(40);
    const log = `${'2020-01-01T00:00:00.1234567Z noise\n'.repeat(100_000)}\x1b[31mFAILED\x1b[0m with ${server.token}\n##[error]Exit 1\nPost job cleanup.\n`;
    server.addCheckRun(commit, { name: 'actions', conclusion: 'failure', log });
    server.addCheckRun(commit, {
      name: 'expired',
      conclusion: 'failure',
      log: '',
      output: { summary: 'Gone' },
    });
    server.repository.runs.at(-1)!.log = undefined;
    server.addCheckRun(commit, {
      name: 'other',
      conclusion: 'failure',
      output: { summary: 'Two', text: 'failed' },
    });
    const forge = await open();
    const [end, ...outputs] = await Promise.all(
      (await forge.checks(commit)).map((check) => forge.checkLog(check)),
    );
    assert.ok(end!.endsWith('\nnoise\nFAILED with ***\n##[error]Exit 1') && end!.length < 65_536);
    assert.deepEqual(outputs, ['Gone', 'Two\n\nfailed']);
  });

  it('leaves out reviews that are pending or dismissed, with their comments', async () => {
    for (const text of ['PENDING', 'DISMISSED', 'COMMENTED']) {
      await server.review(5, {
        by: 'writer',
        state: 'commented',
        comments: [{ file: 'a.txt', line: 1, text }],
      });
      server.repository.pull(5)!.reviews.at(-1)!.state = text;
    }
    const texts = async () =>
      (await (await open()).reviews(5)).flatMap(({ comments }) => comments.map(({ text }) => text));
    assert.deepEqual(await texts(), ['COMMENTED']);
    assert.deepEqual(await repliesTo(texts), [304, 304]);
    // The first page is full, and stays as it is.
    await server.reply(5, 'writer', 'On the next page');
    assert.deepEqual(await texts(), ['COMMENTED', 'On the next page']);
  });

  it('goes on after an outage and after a rate limit', async () => {
    const read = async () => (await open()).read(4);
    server.goDown();
    await assert.rejects(read(), { code: 'forge-unavailable' });
    server.comeUp();
    server.limitRate(1);
    const limited = await read().catch((error) => error);
    assert.equal(limited.code, 'forge-rate-limited');
    await sleep(limited.retryAfterMs + 50);
    assert.equal((await read()).number, 4);
  });

  it("has a stand-in that notices what GitHub's description does not allow", async () => {
    const description = await Description.load();
    const merge = description.find('PUT', '/repos/a/b/pulls/1/merge', new URLSearchParams('x=1'), {
      head: 'abc',
    })!;
    assert.match(merge.faultsOfRequest.join(), /x is no parameter.*additional properties/);
    assert.match(merge.complete(200, { merged: 'yes' }).faults.join(), /merged must be boolean/);
    assert.deepEqual(merge.complete(418, {}).faults, ['no 418']);
  });
});
