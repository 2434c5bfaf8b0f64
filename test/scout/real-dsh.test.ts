import assert from 'node:assert/strict';
import { hang, say } from '../../scripts/scripted-model';
import { createScout } from '../../src/scout/create';
import type { Scout } from '../../src/scout/scout';
import { converse, ScriptedDsh } from '../support/dsh';
import { eventually, scratchFolder } from '../support/scratch';

describe('Scout on real DSH', () => {
  let dsh: ScriptedDsh;
  let scout: Scout;
  before(async () => (dsh = await ScriptedDsh.start()));
  after(async () => {
    await scout?.dispose();
    await dsh?.dispose();
  });

  it("survives a crash with its Keep, and deletes around the user's own chat", async () => {
    const folder = scratchFolder('probes');
    const runtime = dsh.runtimes.dsh;
    const mine = await converse(runtime, { cwd: folder });
    await mine.turn('My own chat');
    await mine.conversation.close();

    const styles = ['Hmm.\n', "I'll see.\n"];
    dsh.model.when('two ropes', () => hang({ reasoning: styles.pop() }), say('Back again.'));
    const settings = () => ({ folder, maxProbes: 2 });
    scout = await createScout({
      runtime,
      settings,
      workspaceFolders: () => [],
      log: (line) => dsh.log.push(line),
    });
    const act = async (action: object) => {
      const reply = await scout.dispatch(action);
      return 'error' in reply ? assert.fail(reply.error) : reply;
    };
    await act({ action: 'start' });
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
