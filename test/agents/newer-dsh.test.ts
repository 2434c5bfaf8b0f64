import assert from 'node:assert/strict';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { mock } from 'node:test';
import { Channel } from '../../src/agents/dsh/channel';
import { answerHost } from '../../src/dsh-plugin/host/serve';
import { offerTowerMode } from '../../src/dsh-plugin/mode/offer';
import { Waker } from '../../src/dsh-plugin/mode/waker';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { standInDsh } from './stand-in-dsh';

describe('the plugin in a stand-in for newer DSH', () => {
  async function host({ context }) {
    const [toPlugin, toHost] = [new PassThrough(), new PassThrough()];
    const events = [];
    let greeting;
    const channel = new Channel(toHost, toPlugin, {
      ready: (params) => (greeting = params),
      event: ({ event }) => events.push(event),
    });
    answerHost(context, toPlugin, toHost);
    const { problem } = await eventually('the greeting', () => greeting);
    const cwd = scratchFolder();
    const open = (more = {}) => channel.call('open', { id: 'a', cwd, access: 'none', tools: [], ...more });
    return { channel, events, problem, cwd, open };
  }

  for (const alsoLogsChunks of [false, true]) {
    it(`hears each chunk once from ${alsoLogsChunks ? 'both feeds' : 'the frame feed'}`, async () => {
      const { channel, events, problem, open } = await host(standInDsh({ alsoLogsChunks }));
      assert.equal(problem, undefined);
      await open();
      await channel.call('prompt', { id: 'a', text: 'Hi' });
      await eventually('the end', () => events.at(-1)?.type === 'turn-end');
      assert.deepEqual(events, [
        { type: 'reasoning', text: 'Hm.' },
        { type: 'text', text: 'Hello.' },
        { type: 'usage', tokens: 7, model: 'deepseek-flash' },
        { type: 'turn-end', outcome: 'completed' },
      ]);
    });
  }

  it('takes the default model from DSH', async () => {
    const dsh = standInDsh();
    await (await host(dsh)).open();
    assert.deepEqual(dsh.created[0].agentOptions, { provider: 'deepseek', model: 'deepseek-flash' });
  });

  it('selects the model and effort on the agent, and adds no listener that would change them', async () => {
    const dsh = standInDsh();
    await (await host(dsh)).open({ model: 'other', reasoningEffort: 'low' });
    assert.deepEqual(dsh.selected, [{ provider: 'deepseek', model: 'other', reasoningEffort: 'low' }]);
    assert.equal(dsh.listeners[0].listenerCount('agent/request'), 0);
  });

  it('opens a conversation although the key check fails', async () => {
    const dsh = standInDsh();
    dsh.services.llm.listConfigurableProviders = () => [
      { provider: 'deepseek', settingsNs: 'a', settingsPath: [] },
    ];
    dsh.services.settings = { describe: () => assert.fail('Not today') };
    await (await host(dsh)).open();
    assert.equal(dsh.created.length, 1);
  });

  it('gives apply_patch to workers only, and empties the sections of the tools that it takes away', async () => {
    const dsh = standInDsh();
    const allowed = [];
    dsh.services.tools.get = (name: string) => ['read', 'apply_patch'].includes(name);
    dsh.services.tools.restrict = ({ allow }) => allowed.push(allow);
    const { open } = await host(dsh);
    await open({ access: 'read' });
    await open({ id: 'b', access: 'write' });
    assert.deepEqual(allowed, [['read'], ['read', 'apply_patch']]);

    const sections = ['tool:read', 'tool:apply_patch'].map((name) => ({ name, text: 'Use it.' }));
    const [assemble] = dsh.listeners[0].listeners('system-prompt/assemble');
    assert.deepEqual(await assemble({}, {}, async () => ({ sections })), {
      sections: [sections[0], { name: 'tool:apply_patch', text: '' }],
    });
  });

  it('takes a conversation that DSH is closing as closed, and loses no message for the tower', async () => {
    const dsh = standInDsh();
    const { channel, open } = await host(dsh);
    await open();
    const refuse = () => {
      throw Object.assign(new Error('Closing'), { code: 'AGENT_CLOSED' });
    };
    const agent = Object.assign(dsh.services.agents.get('a'), {
      followup: refuse,
      inject: refuse,
      status: 'running',
    });
    await channel.call('steer', { id: 'a', text: 'Also' });
    await assert.rejects(channel.call('prompt', { id: 'a', text: 'Hi' }), /is closed\. Open it again/);

    const [inbox, undelivered, heard] = [['Tabs or spaces?'], [], []];
    const tower = { call: async () => ({ text: JSON.stringify({ messages: inbox.splice(0) }) }) };
    const first = new Waker({ ...agent, status: 'idle' }, tower, undelivered);
    await eventually('the refusal', () => undelivered.length > 0);
    first.dispose();
    // The host answers the next round with an error.
    mock.method(tower, 'call', async () => ({ text: '[tower:state-locked] Busy.' }), { times: 1 });
    const next = new Waker(
      { status: 'idle', followup: (message) => heard.push(message) },
      tower,
      undelivered,
    );
    await eventually('the delivery', () => heard[0]);
    next.dispose();
    assert.match(heard[0].content[0].text, /Tabs or spaces\?/);
  });

  it('deletes a conversation by the location in its listing', async () => {
    const dsh = standInDsh();
    const { channel, cwd } = await host(dsh);
    const store = new Folder(scratchFolder());
    store.write({ 'a/log.jsonl': '', 'b/log.jsonl': '' });
    dsh.services.sessionPersistence.list = async () =>
      ['a', 'b'].map((id) => ({
        header: { id, cwd },
        location: { kind: 'jsonl', path: join(store.path, id, 'log.jsonl') },
      }));
    assert.equal((await channel.call('catalog', null)).canDelete, true);
    await channel.call('delete', { id: 'a', cwd });
    assert.deepEqual([store.has('a'), store.has('b')], [false, true]);
  });

  it('lists wrapped headers and workspace slots, and says that the store cannot delete', async () => {
    const dsh = standInDsh();
    const { channel, cwd, open } = await host(dsh);
    dsh.services.workspaceRegistry.list = () => [{ path: cwd, sessionIds: ['slot'] }];
    await open();
    await channel.call('close', { id: 'a' });
    assert.deepEqual(await channel.call('list', { cwd }), ['a', 'slot']);
    assert.equal((await channel.call('catalog', null)).canDelete, false);
    await assert.rejects(channel.call('delete', { id: 'a', cwd }), /cannot delete/);
  });

  it('never deletes a folder that other conversations share', async () => {
    const dsh = standInDsh();
    const { channel, cwd, open } = await host(dsh);
    dsh.services.sessionPersistence.locate = () => ({ path: `${cwd}/sessions.sqlite` });
    await open();
    await channel.call('close', { id: 'a' });
    await assert.rejects(channel.call('delete', { id: 'a', cwd }), /cannot delete/);
  });

  it('names what an unsupported DSH lacks, to the host and to /tower', async () => {
    const dsh = standInDsh();
    delete dsh.services.permissionPresets;
    delete dsh.services.tools.guard;
    assert.match((await host(dsh)).problem, /lacks tools\.guard\(\), the service "permissionPresets".*rc\.8/);

    const printed = mock.method(console, 'error', () => undefined);
    offerTowerMode(dsh.context, { dshHome: scratchFolder(), pluginUrl: '' });
    const command = await eventually('/tower', () => dsh.commands.get('tower')).finally(() =>
      printed.mock.restore(),
    );
    assert.match((await command.handler({ rawInput: '' })).text, /lacks tools\.guard\(\), which/);
    assert.match(printed.mock.calls[0].arguments[0], /tools\.guard/);
  });

  it('answers /tower reload with reload-unavailable where the plugin cannot be read again', async () => {
    const dsh = standInDsh();
    const agent = { id: 'a', session: { requestHeader: () => undefined } };
    const asked = [];
    dsh.services.userQuestions = { ask: async ({ questions }) => void asked.push(questions[0].question) };
    offerTowerMode(dsh.context, { dshHome: scratchFolder(), pluginUrl: 'file:///plugin.mjs' });
    const { kind, text } = await dsh.commands.get('tower').handler({ agent, rawInput: ' reload' });
    assert.equal(kind, 'error');
    assert.match(text, /^\[tower:reload-unavailable\].*Restart DSH/);
    assert.match(asked[0], /Restart DSH/, 'a new conversation shows only questions');
  });
});
