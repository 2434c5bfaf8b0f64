import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntimes } from '../../src/agents/runtimes';
import { readHostConfig } from '../../src/bridge/client';
import { createScout } from '../../src/scout/create';
import { TERMINAL } from '../../src/tower/model/callers';
import { mcpToolsFor, toolsFor } from '../../src/tower/tools';
import { ask, mcpOverHttp, openWindow, toolNames, useTool } from '../support/host';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };
const POST_ROUTES = ['/mcp', '/tools', '/call', '/cancel', '/rollout-scout'];

describe('the bridge', () => {
  const scoutSettings = { folder: scratchFolder('scout'), allowAgentControl: false };
  let fixture: TowerFixture, window, host, scout, client;

  before(async () => {
    fixture = await TowerFixture.create();
    const log = () => undefined;
    const { dsh } = createRuntimes({ pluginPath: 'never-started', log });
    scout = await createScout({
      runtime: dsh,
      settings: () => scoutSettings,
      workspaceFolders: () => [],
      log,
    });
    window = await openWindow(fixture.repo.path, { scout: async () => scout });
    host = await window.hosting.elected;
    client = await mcpOverHttp(host);
  });

  after(async () => {
    await client.close();
    await window.close();
    await scout.dispose();
  });

  async function newWorker() {
    const missionId = await fixture.plan([`work-${Math.random()}`]);
    const { token } = await fixture.must('spawn', { missionId, runtime: 'manual' });
    return { missionId, url: host.url, token };
  }

  async function assertRefused(status: number, pattern: RegExp, body, headers = {}) {
    for (const path of POST_ROUTES) {
      const answer = await ask(host, path, body, headers);
      assert.equal(answer.status, status, `${path} ${JSON.stringify(headers)}`);
      const { code, message } = JSON.parse(answer.text).error;
      assert.match(`${code}: ${message}`, pattern);
    }
  }

  it('records its address and token for the user alone', () => {
    const path = join(fixture.stateDir.path, 'bridge.json');
    const { started, repositoryId, ...record } = JSON.parse(readFileSync(path, 'utf8'));
    assert.deepEqual([typeof started, typeof repositoryId], ['string', 'string']);
    assert.deepEqual(record, {
      url: host.url,
      token: host.token,
      pid: process.pid,
      stateVersion: 2,
      stateDir: fixture.stateDir.path,
    });
    assert.match(host.url, /^http:\/\/127\.0\.0\.1:\d+$/);
    if (process.platform !== 'win32') assert.equal(statSync(path).mode & 0o777, 0o600);
  });

  describe('over MCP', () => {
    it('runs an operation, and tells a refusal from an error', async () => {
      const { missions } = await useTool(client, 'tower_plan', {
        missions: [{ title: '登录', scope: ['src'] }],
      });
      const { id } = missions[0];
      assert.equal((await fixture.mission(id)).title, '登录');
      assert.equal((await useTool(client, 'tower_merge', { mission_id: id })).ok, false);
      assert.match(
        (await useTool(client, 'tower_merge', { id: 'M999' })).error,
        /^\[tower:mission-not-found\]/,
      );
      assert.match((await useTool(client, 'tower_mrege')).error, /^\[tower:invalid-argument\].*tower_merge/);
    });

    it("gives each token its role's tools, until its agent retires", async () => {
      assert.deepEqual((await client.listTools()).tools, await mcpToolsFor('tower'));
      const access = await newWorker();
      const worker = await mcpOverHttp(access);
      assert.deepEqual((await worker.listTools()).tools, await mcpToolsFor('worker'));
      assert.match((await useTool(worker, 'tower_land')).error, /^\[tower:not-authorized\]/);
      assert.equal((await useTool(worker, 'tower_mission', { note: 'Mine.' })).mission.id, access.missionId);
      await worker.close();

      await fixture.abandon(access.missionId);
      assert.equal((await ask(access, '/mcp', PING)).status, 401);
    });

    it('answers a plain client that holds no session', async () => {
      assert.deepEqual(JSON.parse((await ask(host, '/mcp', PING)).text), {
        jsonrpc: '2.0',
        id: 1,
        result: {},
      });
      assert.equal(
        (await ask(host, '/mcp', { jsonrpc: '2.0', method: 'notifications/initialized' })).status,
        202,
      );
      assert.equal((await ask(host, '/mcp')).status, 405);
    });

    it("offers Scout's tools to the tower alone, and only when the user allows it", async () => {
      assert.ok(!(await toolNames(client)).includes('scout_state'));
      assert.match((await useTool(client, 'scout_state')).error, /^\[tower:not-authorized\]/);

      scoutSettings.allowAgentControl = true;
      const scouts = (await client.listTools()).tools.filter(({ name }) => name.startsWith('scout_'));
      assert.deepEqual(
        scouts.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name),
        ['scout_state'],
      );
      assert.equal((await useTool(client, 'scout_state')).running, false);
      const worker = await mcpOverHttp(await newWorker());
      assert.ok(!(await toolNames(worker)).includes('scout_state'));
      assert.match((await useTool(worker, 'scout_state')).error, /^\[tower:not-authorized\]/);
      await worker.close();
    });
  });

  describe('on its other routes', () => {
    it('serves the tools without MCP', async () => {
      const worker = await newWorker();
      assert.deepEqual(JSON.parse((await ask(worker, '/tools')).text), { tools: await toolsFor('worker') });
      const { text, isError } = JSON.parse((await ask(worker, '/tools', { name: 'tower_inbox' })).text);
      assert.deepEqual([isError, JSON.parse(text).messages], [false, []]);
    });

    it("serves the configuration, and Scout's state and actions", async () => {
      fixture.configure({ spawn: { maxLiveWorkers: 7 } });
      assert.equal((await readHostConfig(host))['spawn.maxLiveWorkers'], 7);
      assert.deepEqual(JSON.parse((await ask(host, '/rollout-scout')).text).attempts, []);
      assert.equal(
        JSON.parse((await ask(host, '/rollout-scout', { action: 'force-stop' })).text).running,
        false,
      );
      assert.equal(
        JSON.parse((await ask(host, '/rollout-scout', { action: 'dance' })).text).code,
        'invalid-argument',
      );
    });

    it("keeps an agent's token off the tower's routes", async () => {
      const worker = await newWorker();
      for (const path of ['/config', '/rollout-scout']) {
        assert.equal((await ask(worker, path)).status, 403, path);
      }
      for (const path of ['/call', '/cancel', '/rollout-scout']) {
        assert.equal(
          (await ask(worker, path, { id: '1', name: 'roster', caller: TERMINAL })).status,
          403,
          path,
        );
      }
    });

    it('lets no request speak as the editor', async () => {
      const call = (role) => ask(host, '/call', { id: '1', name: 'roster', caller: { role, name: 'tower' } });
      assert.deepEqual([(await call('terminal')).status, (await call('editor')).status], [200, 400]);
    });

    it('keeps an answer on one line, whatever its text holds', async () => {
      const missions = [{ title: 'Separators', scope: ['s'], context: 'a\u2028b\u2029c' }];
      const body = { id: '1', name: 'plan', arguments: { missions, dryRun: true }, caller: TERMINAL };
      const [line] = (await ask(host, '/call', body)).text.split(/[\n\u2028\u2029]/);
      assert.equal(JSON.parse(line).result.missions[0].context, missions[0].context);
    });

    it('has no others', async () => {
      for (const path of ['/', '/constructor', '/mcp/x']) assert.equal((await ask(host, path)).status, 404);
    });
  });

  describe('guards every route', () => {
    it('401: no token, or an unknown one', async () => {
      for (const authorization of [
        undefined,
        'Bearer',
        'Bearer wrong',
        `Basic ${host.token}`,
        `Bearer ${host.token}x`,
      ]) {
        await assertRefused(401, /^not-authorized/, PING, { authorization });
      }
    });

    it('403: a Host that is not loopback, or a foreign Origin', async () => {
      for (const name of ['site.invalid', 'localhost.site.invalid', '127.0.0.1.site.invalid:80']) {
        await assertRefused(403, /Host/, PING, { host: name });
      }
      for (const origin of ['https://site.invalid', 'null', 'http://127.0.0.1:1']) {
        await assertRefused(403, /Origin/, PING, { origin });
      }
      assert.equal((await ask(host, '/mcp', PING, { origin: host.url })).status, 200);
      assert.equal(
        (await ask(host, '/mcp', PING, { host: `localhost:${new URL(host.url).port}` })).status,
        200,
      );
    });

    it('415: a body that is not declared as JSON', async () => {
      for (const type of [undefined, 'text/plain', 'application/jsonp']) {
        await assertRefused(415, /application\/json/, PING, { 'content-type': type });
      }
      assert.equal(
        (await ask(host, '/mcp', PING, { 'content-type': 'Application/JSON; charset=utf-8' })).status,
        200,
      );
    });

    it('413: a body over 4 MiB, whether or not its length is declared', async () => {
      const largest = JSON.stringify(PING).padEnd(4 * 2 ** 20);
      assert.equal((await ask(host, '/mcp', largest)).status, 200);
      await assertRefused(413, /^invalid-argument.*4 MiB/, `${largest} `);
      await assertRefused(413, /4 MiB/, largest + largest, { 'transfer-encoding': 'chunked' });
    });

    it('400: a malformed body, or one nested deeper than 64', async () => {
      for (const body of ['', '{"a":', 'plain words']) await assertRefused(400, /not JSON/, body);
      for (const depth of [65, 100_000]) {
        await assertRefused(400, /limit of 64/, '['.repeat(depth) + ']'.repeat(depth));
      }
      for (const path of ['/mcp', '/tools', '/call', '/cancel']) {
        for (const body of ['null', '7', '{}']) {
          assert.equal((await ask(host, path, body)).status, 400, `${path} ${body}`);
        }
      }
    });
  });
});
