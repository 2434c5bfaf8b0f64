import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { call, cutOff, drop, fail, hang, rateLimit, say } from '../../scripts/scripted-model';
import { converse, ScriptedDsh } from '../support/dsh';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('a request of DSH that fails', () => {
  let dsh: ScriptedDsh;
  const open = () => converse(dsh.runtimes.dsh, { access: 'none' });
  const kindsOf = ({ events }: Awaited<ReturnType<typeof open>>) => events.map(({ type }) => type).join(' ');
  const stopped = (reply: Parameters<typeof drop>[0], hasArrived: () => unknown) => () =>
    drop({ ...reply, until: eventually('the first try', hasArrived) });

  before(async () => {
    dsh = await ScriptedDsh.start();
    const retryPolicy = { mode: 'normal', maxRetries: 2, backoff: { initialDelayMs: 1 } };
    dsh.addRows([{ id: 'llm-deepseek', config: { retryPolicy } }]);
  });
  beforeEach(() => dsh.model.reset());
  after(() => dsh.dispose());

  it('is counted by estimate and announced, between the two tries', async () => {
    const chat = await open();
    const first = stopped({ reasoning: 'so th', text: 'x'.repeat(4000) }, () => chat.textOf('text'));
    dsh.model.when('Hi', first, { text: 'Whole.', tokens: 42 });
    assert.equal((await chat.turn('Hi')).outcome, 'completed');
    assert.equal(kindsOf(chat), 'reasoning text usage retry text usage turn-end');
    const [{ reason, droppedChars }] = chat.all('retry');
    assert.match(reason, /failed/);
    assert.equal(droppedChars, 4005);
    const [lost, whole] = chat.all('usage');
    assert.ok(lost.tokens > 1100 && lost.tokens < 1500, `The prompt and the answer are not ${lost.tokens}.`);
    assert.deepEqual([lost.estimated, whole.tokens, whole.estimated], [lost.tokens, 42, undefined]);
  });

  it('is announced in one line before the back-off, and costs nothing where it was refused', async () => {
    dsh.model.when('Hi', rateLimit('Slow\n\u001b[31mdown.', 9));
    const chat = await open();
    await chat.conversation.prompt('Hi');
    await eventually('the retry', () => chat.all('retry')[0]);
    await chat.conversation.close();
    assert.equal(dsh.model.requests.length, 1);
    assert.deepEqual(chat.events, [
      { type: 'retry', reason: 'Slow down.', droppedChars: 0 },
      { type: 'turn-end', outcome: 'aborted' },
    ]);
  });

  it('is announced for an empty answer, which is paid for', async () => {
    dsh.model.when('Hi', {});
    const chat = await open();
    await chat.turn('Hi');
    assert.equal(kindsOf(chat), 'usage retry text usage turn-end');
    assert.match(chat.all('retry')[0].reason, /no content/);
  });

  it('is counted but not announced where DSH gives up, nor in the next turn', async () => {
    const chat = await open();
    const last = stopped({ text: 'Half' }, () => chat.textOf('text'));
    dsh.model.when('Hi', fail('Busy', 503), fail('Busy', 500), last);
    assert.equal((await chat.turn('Hi')).outcome, 'error');
    await chat.turn('Again');
    assert.equal(kindsOf(chat), 'retry retry text usage turn-end text usage turn-end');
  });

  it('is announced where DSH shortens the conversation and asks again', async () => {
    const tooLong = fail("This model's maximum context length is 100 tokens");
    dsh.model.when('Hi', say('Long. '.repeat(3000)), tooLong, say('A summary.'), say('Whole.'));
    const chat = await open();
    await chat.turn('Hi');
    assert.equal((await chat.turn('More')).outcome, 'completed');
    assert.equal(kindsOf(chat), 'text usage turn-end retry text usage turn-end');
    assert.match(chat.all('retry')[0].reason, /maximum context length/);
  });

  it('is told from an answer that reaches the output limit', async () => {
    dsh.model.when('Hi', cutOff({ reasoning: 'On and on' }));
    const chat = await open();
    const { outcome, isCutOff } = await chat.turn('Hi');
    assert.deepEqual([outcome, isCutOff, kindsOf(chat)], ['error', true, 'reasoning usage turn-end']);
    assert.equal((await chat.turn('Go on')).isCutOff, undefined);
  });

  it("is kept apart in a worker's transcript and last words, shown as its step, and paid for", async () => {
    const fixture = await TowerFixture.create({ 'price.txt': 'ten\n' });
    const host = await fixture.tower.host({ runtimes: dsh.runtimes, mcpUrl: '' });
    const worker = async () => (await fixture.must('roster')).roster[0];
    const transcript = () => fixture.tower.transcript('M1', 'worker-m1');
    try {
      dsh.model.when(
        'You are worker-m1',
        { ...call('read', { file_path: 'price.txt' }), text: 'First.', tokens: 5 },
        stopped(
          { reasoning: 'Hm', text: 'so th' },
          async () => (await transcript()).at(-1)?.text === 'so th',
        ),
        async () => {
          await eventually('the retry', async () => (await worker()).step?.startsWith('retry: '));
          const until = eventually('the end of the retry', async () => !(await worker()).step);
          return { text: 'Whole.', tokens: 7, until };
        },
      );
      await fixture.plan(['price.txt']);
      await fixture.must('spawn', { missionId: 'M1' });
      await eventually('rest', async () => (await worker()).state === 'idle');

      const said = (await transcript()).filter(({ kind }) => !/prompt|tool/.test(kind));
      assert.deepEqual(
        said.slice(-5).map(({ text, isDropped, retry }) => (retry ? 'retry' : [text, Boolean(isDropped)])),
        [['First.', false], ['Hm', true], ['so th', true], 'retry', ['Whole.', false]],
      );
      const { lastWords, tokensUsed, tokensEstimated = 0 } = await worker();
      assert.ok(tokensEstimated > 0);
      assert.deepEqual([lastWords, tokensUsed], ['Whole.', tokensEstimated + 12]);
    } finally {
      await host.stop();
      await fixture.tower.dispose();
    }
  });

  it("is left out of a planner's summary", async () => {
    const fixture = await TowerFixture.create({ 'price.txt': 'ten\n' });
    const host = await fixture.tower.host({ runtimes: dsh.runtimes, mcpUrl: '' });
    try {
      const plan = call('tower_plan', { missions: [{ title: 'Raise', scope: ['price.txt'] }] });
      dsh.model.when('Earn more', plan, drop(say('so th')), say('One mission.'));
      assert.equal((await fixture.must('propose', { goal: 'Earn more' })).summary, 'One mission.');
    } finally {
      await host.stop();
      await fixture.tower.dispose();
    }
  });

  it("knows DSH's release, also behind another script", async () => {
    const expected = { pinned: '0.1.0-rc.8', newest: '0.2.1-rc.2' }[dsh.release];
    assert.equal((await dsh.runtimes.dsh.catalog()).release, expected);
    // The PyPI build is always started by a script of Python's.
    if (dsh.release === 'newest') return;
    const wrapper = join(scratchFolder(), 'wrapper.mjs');
    writeFileSync(wrapper, `import ${JSON.stringify(pathToFileURL(dsh.command[1]))};`);
    const wrapped = dsh.createRuntimes({ dshSettings: () => ({ command: [wrapper] }) });
    assert.equal((await wrapped.dsh.catalog()).release, expected);
  });

  it('is announced for a stream that falls silent', async () => {
    const impatient = await ScriptedDsh.start();
    try {
      impatient.addRows([{ id: 'llm-deepseek', config: { streamIdleTimeoutMs: 300 } }]);
      impatient.model.when('Hi', hang());
      const chat = await converse(impatient.runtimes.dsh, { access: 'none' });
      await chat.conversation.prompt('Hi');
      assert.match((await eventually('the retry', () => chat.all('retry')[0])).reason, /idle timeout/);
    } finally {
      await impatient.dispose();
    }
  });
});
