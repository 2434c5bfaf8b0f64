import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { mock } from 'node:test';
import { Channel } from '../../src/agents/dsh/channel';
import { answerHost } from '../../src/dsh-plugin/host/serve';
import { offerTowerMode } from '../../src/dsh-plugin/mode/offer';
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
    const open = () => channel.call('open', { id: 'a', cwd, access: 'none', tools: [] });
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
        { type: 'usage', tokens: 7 },
        { type: 'turn-end', outcome: 'completed' },
      ]);
    });
  }

  it('takes the default model from DSH', async () => {
    const dsh = standInDsh();
    await (await host(dsh)).open();
    assert.deepEqual(dsh.created[0].agentOptions, { provider: 'deepseek', model: 'deepseek-flash' });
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
    offerTowerMode(dsh.context, { dshHome: scratchFolder(), pluginUrl: 'file:///plugin.mjs' });
    const { kind, text } = await dsh.commands.get('tower').handler({ rawInput: ' reload' });
    assert.equal(kind, 'error');
    assert.match(text, /^\[tower:reload-unavailable\].*Restart DSH/);
  });
});
