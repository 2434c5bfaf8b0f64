import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { serveTools } from '../../src/bridge/mcp';
import { relayTo } from '../../src/bridge/relay';
import { isAlive } from '../../src/platform/process-tree';
import { TOWER } from '../../src/tower/model/callers';
import { callTool, mcpToolsFor } from '../../src/tower/tools';
import { ask, heldCheck, mcpOverHttp, openWindow, useTool } from '../support/host';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('MCP', () => {
  const clients: Client[] = [];
  let fixture: TowerFixture, check: ReturnType<typeof heldCheck>, id: string, window, host;

  beforeEach(async () => {
    check = heldCheck();
    fixture = await TowerFixture.create(undefined, check.config);
    ({ id } = await fixture.completed({ 'a.txt': 'a' }));
    window = await openWindow(fixture.repo.path);
    host = await window.hosting.elected;
  });
  afterEach(async () => {
    check.release();
    await Promise.all(clients.splice(0).map((client) => client.close()));
    await window.close();
  });

  async function overHttp() {
    const client = await mcpOverHttp(host);
    clients.push(client);
    return client;
  }
  async function clientOf(tools) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await serveTools(tools, far);
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(near);
    clients.push(client);
    return client;
  }
  const overRelay = () => clientOf(relayTo(`${host.url}/mcp`, host.token));
  const request = (name: string, more = {}) => ({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, ...more },
  });
  const CANCEL = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };

  it('gives instructions, promises no list changes, and marks what each tool does', async () => {
    const client = await overHttp();
    assert.deepEqual(client.getServerCapabilities(), { tools: {} });
    assert.match(client.getInstructions()!, /refusal/);
    const { tools } = await client.listTools();
    const having = (hint: string) =>
      tools.filter(({ annotations }) => annotations![hint]).map(({ name }) => name);
    for (const name of ['tower_diff', 'tower_status']) assert.ok(having('readOnlyHint').includes(name));
    for (const name of ['tower_discard', 'tower_teardown']) {
      assert.ok(having('destructiveHint').includes(name));
    }
    assert.ok(!having('destructiveHint').some((name) => having('readOnlyHint').includes(name)));
    assert.ok(having('openWorldHint').includes('tower_spawn'));
    assert.equal(having('title').length, tools.length);
    assert.ok((await mcpToolsFor('planner')).every(({ annotations }) => annotations!.readOnlyHint));
    assert.ok(JSON.stringify(await mcpToolsFor('worker')).length <= 14_000);
  });

  // Once it has the list, the SDK's client rejects a result that does not fit its tool's output schema.
  it('fits its output schemas with a success, a refusal and "still running"', async () => {
    const impatient = {
      call: (name, args, caller, options) =>
        window.tower.call(name, args, caller, { ...options, patienceMs: 1 }),
    };
    const hasty = await clientOf({
      list: () => mcpToolsFor('tower'),
      call: (name, args) => callTool(impatient, name, args, TOWER),
    });
    const client = await overHttp();
    const answer = async (by: Client, name: string, args = {}) => {
      await by.listTools();
      const { content, structuredContent } = await by.callTool({ name, arguments: args });
      if (structuredContent) assert.deepEqual(structuredContent, JSON.parse(content[0].text));
      return structuredContent as Record<string, unknown>;
    };
    assert.equal((await answer(client, 'tower_status')).ok, true);
    assert.equal((await answer(client, 'tower_merge', { missionId: await fixture.plan(['b']) })).ok, false);
    assert.equal(await answer(client, 'tower_diff', { missionId: 'M99' }), undefined);
    assert.equal((await answer(hasty, 'tower_land')).pending, true);
  });

  for (const [way, connect] of [
    ['HTTP', overHttp],
    ['the relay', overRelay],
  ] as const) {
    it(`tells of progress, and stops a cancelled call, over ${way}`, async () => {
      const client = await connect();
      const [heard, errors] = [[] as string[], [] as Error[]];
      const cancel = new AbortController();
      const onprogress = ({ message = '' }) => heard.push(message);
      const landing = useTool(client, 'tower_land', {}, { signal: cancel.signal, onprogress });
      const pid = await check.started();
      await eventually('progress', () => heard.some((line) => line.includes('check.js')));
      client.onerror = (error) => errors.push(error);
      cancel.abort();
      await assert.rejects(landing);
      await eventually('the check to stop', () => !isAlive(pid));
      assert.equal((await fixture.mission(id)).status, 'completed');

      check.release();
      assert.deepEqual((await useTool(client, 'tower_land', {}, { onprogress })).landed, [id]);
      assert.deepEqual(errors, []);
    });
  }

  it("cancels nobody else's call of the same id", async () => {
    const { token } = await fixture.must('spawn', {
      missionId: await fixture.plan(['b']),
      runtime: 'manual',
    });
    const landing = ask(host, '/mcp', request('tower_land'), { 'mcp-session-id': 'mine' });
    await check.started();
    await ask({ url: host.url, token }, '/mcp', CANCEL, { 'mcp-session-id': 'mine' });
    await ask(host, '/mcp', CANCEL, { 'mcp-session-id': 'theirs' });
    await ask(host, '/mcp', CANCEL);
    check.release();
    assert.deepEqual(JSON.parse((await landing).text).result.structuredContent.landed, [id]);
  });

  it('answers a plain client in JSON, with a progress token and after a cancellation too', async () => {
    const landing = ask(host, '/mcp', request('tower_land', { _meta: { progressToken: 1 } }));
    await check.started();
    assert.equal((await ask(host, '/mcp', CANCEL)).status, 202);
    assert.equal(JSON.parse((await landing).text).error.code, -32800);
  });
});
