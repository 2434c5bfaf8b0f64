import assert from 'node:assert/strict';
import { seekHosting } from '../../src/bridge/hosting';
import { eventually } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { TowerFixture } from '../support/tower';

describe('the host of one run', () => {
  it('wakes the agents of its own missions for the mail that came meanwhile, and no others', async () => {
    const fixture = await TowerFixture.create();
    const script = new ScriptedAgent();
    const areAtRest = async () =>
      (await fixture.must('roster')).roster.every(({ state }) => state === 'idle');
    async function hostFor(wakesFor: string[], work: () => Promise<unknown>) {
      const hosting = seekHosting({
        tower: fixture.tower,
        runtimes: { dsh: script },
        wakesFor,
        log: () => undefined,
      });
      try {
        await hosting.elected;
        await work();
        await eventually('the end of every turn', areAtRest);
      } finally {
        await hosting.dispose();
      }
    }
    const heard = (text: string) => () => eventually(text, () => script.requestsFor(text)[0]);
    await hostFor([], async () => {
      for (const scope of ['a', 'b']) await fixture.must('spawn', { id: await fixture.plan([scope]) });
    });
    for (const id of ['M1', 'M2']) {
      await fixture.must('review', { id, status: 'p2', merge: 'hold', findings: `A fault in ${id}` });
    }

    await hostFor(['M1'], heard('A fault in M1'));
    assert.deepEqual(script.requestsFor('A fault in M2'), []);
    await hostFor(['M2'], heard('A fault in M2'));
  });
});
