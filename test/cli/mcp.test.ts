import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { relayTo } from '../../src/bridge/relay';
import { mcpToolsFor, toolsFor } from '../../src/tower/tools';
import { cliPath, serve, stopAll, tower } from '../support/cli';
import { toolNames, useTool } from '../support/host';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('tower mcp', () => {
  const clients: Client[] = [];
  let fixture: TowerFixture;

  beforeEach(async () => (fixture = await TowerFixture.create()));
  afterEach(() => Promise.all([stopAll(), ...clients.splice(0).map((client) => client.close())]));

  async function connect(folder: string, args: string[] = [], env = {}) {
    const client = new Client({ name: 'test', version: '1' });
    clients.push(client);
    const launch = { command: process.execPath, args: [cliPath(), '-C', folder, 'mcp', ...args] };
    await client.connect(
      new StdioClientTransport({ ...launch, cwd: scratchFolder(), env: { ...process.env, ...env } }),
    );
    return client;
  }

  it('works with no host, and finds each one that comes', async () => {
    const client = await connect(fixture.repo.path);
    assert.deepEqual((await client.listTools()).tools, await mcpToolsFor('tower'));
    await useTool(client, 'tower_plan', { missions: [{ title: 'Work', scope: ['a'] }] });
    // With nothing open it starts no agent, but only a host may run a plan at all.
    await fixture.abandon('M1');
    const run = () => useTool(client, 'tower_run');
    assert.match((await run()).error, /^\[tower:spawn-unavailable\] No host/);

    const first = await serve(fixture.repo.path);
    assert.equal((await run()).ok, true);
    await first.kill();
    assert.equal((await useTool(client, 'tower_status')).total, 1);
    await serve(fixture.repo.path, { args: ['--port', '0'] });
    assert.equal((await run()).ok, true);
  });

  it('is a worker by its folder, its name or its token, until it retires', async () => {
    const missionId = await fixture.plan(['a']);
    const { name, token, worktree } = await fixture.must('spawn', { missionId, runtime: 'manual' });
    const workers = await Promise.all([
      connect(worktree.path),
      connect(fixture.repo.path, ['--as', name]),
      connect(fixture.repo.path, [], { TOWER_CALLER: token }),
    ]);
    for (const worker of workers) {
      assert.deepEqual((await worker.listTools()).tools, await mcpToolsFor('worker'));
      assert.match((await useTool(worker, 'tower_land')).error, /^\[tower:not-authorized\]/);
    }
    await fixture.abandon(missionId);
    await fixture.must('teardown');
    for (const worker of workers) {
      assert.match((await useTool(worker, 'tower_inbox')).error, /^\[tower:not-authorized\]/);
    }
  });

  it('relays for an agent that has only its token and the address, and no repository', async () => {
    const missionId = await fixture.plan(['a']);
    const { token } = await fixture.must('spawn', { missionId, runtime: 'manual' });
    const host = await serve(fixture.repo.path);
    const env = { TOWER_CALLER: token, TOWER_MCP_URL: `${host.url}/mcp` };
    const client = await connect(scratchFolder(), [], env);
    assert.deepEqual(
      await toolNames(client),
      (await toolsFor('worker')).map(({ name }) => name),
    );
    assert.equal((await useTool(client, 'tower_mission', { note: 'Here' })).mission.id, missionId);
    await host.kill();
    assert.match(
      (await useTool(client, 'tower_inbox')).error,
      /^\[tower:spawn-unavailable\] No host answers/,
    );

    for (const url of [
      'https://127.0.0.1:1/mcp',
      'http://127.0.0.1:1@host.invalid/mcp',
      'http://127.0.0.1:99999/mcp',
    ]) {
      assert.throws(() => relayTo(url, token), /TOWER_MCP_URL must be/);
    }
    assert.throws(() => relayTo(env.TOWER_MCP_URL, undefined), /TOWER_CALLER/);
  });

  it('answers a script that closes its input at once, and then exits', async () => {
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'tower_status' } };
    const { code, json } = await tower(fixture.repo.path, ['mcp'], { input: `${JSON.stringify(request)}\n` });
    assert.deepEqual([code, JSON.parse(json.result.content[0].text).base], [0, 'main']);
  });
});
