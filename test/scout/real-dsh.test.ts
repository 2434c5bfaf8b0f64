import assert from 'node:assert/strict';
import { todaysStyle, unheardOfStyle } from '../../scripts/demo/styles';
import { drop, hang, rateLimit, say } from '../../scripts/scripted-model';
import { createScout } from '../../src/scout/create';
import type { Scout } from '../../src/scout/scout';
import { converse, ScriptedDsh } from '../support/dsh';
import { DshWeb } from '../support/dsh-web';
import { eventually, scratchFolder } from '../support/scratch';

describe('Scout on real DSH', () => {
  let dsh: ScriptedDsh;
  let scout: Scout;

  async function start(settings: object, action = 'start') {
    scout = await createScout({
      runtime: dsh.runtimes.dsh,
      settings: () => settings,
      workspaceFolders: () => [],
      log: (line) => dsh.log.push(line),
    });
    await act({ action });
  }

  async function act(action: object) {
    const reply = await scout.dispatch(action);
    return 'error' in reply ? assert.fail(reply.error) : reply;
  }

  beforeEach(async () => (dsh = await ScriptedDsh.start()));
  afterEach(async () => {
    await scout?.dispose();
    await dsh?.dispose();
  });

  it('cancels and deletes an old-style probe, and keeps and renames a catch, as dsh web then shows', async () => {
    const folder = scratchFolder('probes');
    const replies = [
      hang({ reasoning: 'Let me see.\n' }),
      { reasoning: "I'll see.\n", text: 'Light both ends.' },
    ];
    dsh.model.when('two ropes', () => replies.shift());
    await start({ folder, maxProbes: 2, autoDelete: true, autoPauseOnMatch: false });
    const { id } = await eventually('the catch', () =>
      scout.state().attempts.find(({ status }) => status === 'kept'),
    );
    await eventually('the cancellation', () => dsh.model.requests[0].state === 'aborted');
    await eventually('the deletion', async () => (await dsh.runtimes.dsh.list(folder)).join() === id);
    await act({ action: 'rename', id, title: 'My catch' });
    await scout.dispose();

    const web = await DshWeb.start(dsh);
    // A command loads the conversation, without which 0.1.0 lists no title.
    const { items } = await web
      .command(id, '/goal')
      .then(() => web.session('list', {}))
      .finally(() => web.stop());
    assert.deepEqual(
      items.map(({ sessionId }) => sessionId),
      [id],
    );
    assert.match(JSON.stringify(items), /My catch/);
  });

  it('judges the last try after a rate limit and a dropped stream, and counts the tokens of both', async () => {
    const dropped = `Let me see, ${'so th'.repeat(400)}`;
    const last = { reasoning: "I'll work it out.", text: 'Light both ends.' };
    const replies = [rateLimit('Slow down.'), drop({ reasoning: dropped }), last, last];
    dsh.model.when('two ropes', ...Array(3).fill(() => replies.shift()));
    const reasons = new Set();
    await start({ folder: scratchFolder('probes'), maxProbes: 2, concurrency: 1, autoDelete: true });
    scout.onDidChange(() => reasons.add(scout.state().attempts[0].retrying));
    await eventually(
      'two catches',
      () => scout.state().attempts.filter(({ status }) => status === 'kept').length === 2,
    );
    const [retried, plain] = scout.state().attempts;
    assert.deepEqual([retried.retries, retried.preview], [2, last.reasoning]);
    assert.match([...reasons].join(), /Slow down/);
    assert.ok(retried.tokens - plain.tokens > dropped.length / 4);
    assert.equal(scout.state().tokens, retried.tokens + plain.tokens);
  });

  it('records a baseline for about the tokens that it said, and then catches a style that no phrase knows', async () => {
    let count = 0;
    dsh.model.when('two ropes', () =>
      ++count === 33
        ? { reasoning: unheardOfStyle(count), text: 'Done.' }
        : hang({ reasoning: todaysStyle(count) }),
    );
    const isOver = () =>
      eventually('the end', () => scout.state().pausedBy === 'cap' && !scout.state().active);
    await start(
      { folder: scratchFolder('probes'), detector: 'baseline', concurrency: 6, maxProbes: 5 },
      'record-baseline',
    );
    await isOver();
    const { recorded, tokens, planned } = scout.state();
    assert.equal(recorded, 30);
    assert.ok(Math.abs(tokens / planned.tokens - 1) < 0.2, `${tokens} tokens, of ${planned.tokens}`);
    await eventually('the aborts', () => dsh.model.requests.every(({ state }) => state === 'aborted'));

    await act({ action: 'start' });
    await isOver();
    const catches = scout.state().attempts.filter((card) => card.protected);
    assert.deepEqual(
      catches.map(({ preview }) => preview),
      [unheardOfStyle(33).slice(0, 280)],
    );
  });

  it("survives a crash with its Keep, and deletes around the user's own chat", async () => {
    const folder = scratchFolder('probes');
    const runtime = dsh.runtimes.dsh;
    const mine = await converse(runtime, { cwd: folder });
    await mine.turn('My own chat');
    await mine.conversation.close();

    const styles = ['Hmm.\n', "I'll see.\n"];
    dsh.model.when('two ropes', () => hang({ reasoning: styles.pop() }), say('Back again.'));
    await start({ folder, maxProbes: 2 });
    await eventually('the reasoning', () => scout.state().attempts.every(({ preview }) => preview));
    assert.deepEqual(dsh.model.requestsFor('two ropes')[0].tools, []);

    dsh.crash();
    await eventually('the errors', () => scout.state().attempts.every(({ status }) => status === 'error'));
    const { id } = scout.state().attempts.find((card) => card.protected);
    await act({ action: 'delete-all' });
    assert.deepEqual((await runtime.list(folder)).sort(), [id, mine.conversation.id].sort());

    await act({ action: 'rename', id, title: 'Survivor' });
    await act({ action: 'follow-up', id, text: 'Are you there?' });
    await eventually('the answer', () => scout.state().attempts[0].status === 'pinned');
    const { conversation } = await act({ action: 'conversation', id });
    assert.deepEqual(conversation.entries.at(-1).passages, [{ text: 'Back again.' }]);
  });
});
