import assert from 'node:assert/strict';
import { createRuntimes } from '../../src/agents/runtimes';
import { converse } from '../support/dsh';

describe('an agent that offers little of ACP', () => {
  const runtimes = createRuntimes({ pluginPath: '', log: () => undefined });
  after(() => runtimes.dispose());
  const open = (agent: object, request = {}) => {
    const command = [process.execPath, require.resolve('./bare-acp-agent.cjs'), JSON.stringify(agent)];
    return converse(runtimes.acp, { command, ...request });
  };
  const option = (kind: string) => ({ kind, optionId: kind, name: kind });

  it('is refused where it speaks another version', async () => {
    await assert.rejects(open({ version: 7 }), { code: 'spawn-unavailable', message: /version 7 of ACP/ });
  });

  it('is refused with the next step where it wants a sign-in', async () => {
    await assert.rejects(open({ signedOut: true }), { message: /not signed in\. Run it once in a terminal/ });
  });

  for (const [what, capabilities] of [
    ['cannot resume', {}],
    ['has lost its conversation', { loadSession: true }],
  ] as const) {
    it(`starts a new conversation, with its instructions, where it ${what}`, async () => {
      const chat = await open({ capabilities }, { id: 'old', resume: true, instructions: 'Be brief.' });
      await chat.turn('Go on');
      assert.deepEqual([chat.conversation.id, chat.textOf('text')], ['new', 'Heard: Be brief.\n\nGo on']);
      assert.match(chat.all('notice')[0].text, /could not resume/);
    });
  }

  it('has its plan, the final input of a call, and raw output in the transcript', async () => {
    const call = { sessionUpdate: 'tool_call_update', toolCallId: 'c' };
    const chat = await open({
      updates: [
        { sessionUpdate: 'plan', entries: [{ content: 'Look', status: 'completed', priority: 'high' }] },
        { ...call, sessionUpdate: 'tool_call', title: 'run', rawInput: { command: 'ma' } },
        { ...call, rawInput: { command: 'make' } },
        { ...call, status: 'failed', rawOutput: { code: 2 } },
      ],
    });
    await chat.turn('Go');
    assert.deepEqual(
      chat.events.filter(({ type }) => type === 'notice' || type.startsWith('tool')),
      [
        { type: 'notice', text: '[x] Look' },
        { type: 'tool-call', id: 'c', name: 'run', input: '{"command":"make"}' },
        { type: 'tool-result', id: 'c', text: '{"code":2}', isError: true },
      ],
    );
  });

  it('starts a paragraph with each new message, and says that an answer was cut off', async () => {
    const updates = ['a:so', 'a: th', 'b:Whole.'].map((piece) => {
      const [messageId, text] = piece.split(':');
      return { sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text } };
    });
    const chat = await open({ updates, stopReason: 'max_tokens' });
    const { outcome, isCutOff } = await chat.turn('Go');
    assert.deepEqual([outcome, isCutOff, chat.textOf('text')], ['error', true, 'Heard: Goso th\n\nWhole.']);
  });

  it('is never allowed for good, hears why, and comes to rest though it asks for ever', async () => {
    const options = [option('allow_always'), option('reject_always')];
    const chat = await open({ options }, { approve: async () => ({ allowed: true }) });
    assert.equal((await chat.turn('Go')).outcome, 'completed');
    assert.match(
      chat.textOf('text'),
      /^Heard: GoAnswer: reject_always\s+Heard: Tower denied.*make.*just once/s,
    );
    assert.doesNotMatch(chat.textOf('text'), /allow_always|cancelled/);
  });
});
