import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { findHost } from '../../src/bridge/client';
import { readRecord } from '../../src/bridge/record';
import { BridgeServer } from '../../src/bridge/server';
import { serve, stopAll, tower } from '../support/cli';
import { mcpOverHttp, openWindow, useTool } from '../support/host';
import { eventually } from '../support/scratch';
import { sampleFolder } from '../support/stored-sample';
import { failsWith, TowerFixture } from '../support/tower';

const NO_PROCESS = 2 ** 22 + 1;

describe('the election', () => {
  let fixture: TowerFixture;
  const cleanUps: (() => unknown)[] = [];

  beforeEach(async () => (fixture = await TowerFixture.create()));
  afterEach(async () => {
    await stopAll();
    await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
  });

  async function open(options?) {
    const window = await openWindow(fixture.repo.path, options);
    cleanUps.push(window.close);
    return window;
  }

  /** Another program on a loopback port. */
  async function otherProgram(answer) {
    const heard: string[] = [];
    const server = createServer((request, response) => {
      heard.push(JSON.stringify([request.url, request.rawHeaders]));
      answer(response);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    cleanUps.push(() => server.close().closeAllConnections());
    const { port } = server.address();
    return { heard, port, url: `http://127.0.0.1:${port}` };
  }

  const record = (content: object) => fixture.stateDir.write({ 'bridge.json': JSON.stringify(content) });

  it('makes one host of many candidates, and one successor at the same address', async () => {
    const windows = await Promise.all(Array.from({ length: 6 }, () => open()));
    const [first, ...others] = await Promise.all(windows.map(({ hosting }) => hosting.elected));
    for (const seen of others) assert.deepEqual(seen, first);
    const hosts = () => windows.filter(({ hosting }) => hosting.isHost);
    assert.equal(hosts().length, 1);

    let changes = 0;
    for (const { hosting } of windows) hosting.onDidChange(() => changes++);
    await hosts()[0].close();
    await eventually('a successor', () => hosts().length > 0);
    assert.deepEqual(await findHost(fixture.stateDir.path), first);
    await Promise.all(windows.filter(({ hosting }) => !hosting.isHost).map(({ close }) => close()));
    assert.deepEqual([hosts().length, changes, windows.flatMap(({ logged }) => logged)], [1, 2, []]);
  });

  it('hands over when the host is killed, with the CLI and an MCP client carrying on', async () => {
    const first = await serve(fixture.repo.path);
    const standby = await serve(fixture.repo.path);
    assert.deepEqual([standby.url, standby.token], [first.url, first.token]);
    const client = await mcpOverHttp(first);
    cleanUps.push(() => client.close());
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    assert.equal((await findHost(fixture.stateDir.path)).pid, first.child.pid);

    await first.kill();
    await eventually('the standby to host', () => standby.stderr.includes('Hosting'));
    const { url, token, pid, stateVersion } = await findHost(fixture.stateDir.path);
    assert.deepEqual([url, token, pid, stateVersion], [first.url, first.token, standby.child.pid, 2]);
    assert.equal((await tower(fixture.repo.path, ['merge', id])).code, 0);
    assert.equal((await useTool(client, 'tower_status')).counts.merged, 1);

    await standby.stop();
    assert.equal(standby.code, 0);
    assert.equal(await findHost(fixture.stateDir.path), undefined);
  });

  for (const [kind, pid, answer] of [
    ['answers', process.pid, (response) => response.end('{"ok":true}')],
    ['never answers', NO_PROCESS, () => undefined],
  ]) {
    it(`keeps the token from a program that has the old port and ${kind}`, async () => {
      const { url, heard } = await otherProgram(answer);
      record({ url, token: 'the-secret', pid });
      const [found, window] = await Promise.all([findHost(fixture.stateDir.path), open()]);
      const host = await window.hosting.elected;
      assert.equal(found, undefined);
      assert.deepEqual([window.hosting.isHost, host.token, host.url === url], [true, 'the-secret', false]);
      assert.ok(heard.length > 0);
      assert.doesNotMatch(heard.join(), /the-secret|authorization/i);
    });
  }

  it("does not take another repository's host for its own", async () => {
    const neighbour = await openWindow((await TowerFixture.create()).repo.path);
    cleanUps.push(neighbour.close);
    record({ ...(await neighbour.hosting.elected), token: 'ours' });
    assert.equal(await findHost(fixture.stateDir.path), undefined);
  });

  it('gets over a damaged record, and the lock of a candidate that died', async () => {
    const lock = { pid: NO_PROCESS, host: hostname(), token: 't' };
    fixture.stateDir.write({ 'bridge.json': '{"url":', 'election.lock': JSON.stringify(lock) });
    const { hosting } = await open();
    assert.deepEqual(await hosting.elected, await findHost(fixture.stateDir.path));
  });

  it('reads a stored record, and none that points off this machine', async () => {
    const sample = await readRecord(join(__dirname, '../fixtures/formats/bridge-v1'));
    assert.deepEqual(sample, {
      url: 'http://127.0.0.1:27819',
      token: 'sample-token-of-no-host',
      pid: 4194304,
    });
    for (const url of [
      'http://site.invalid:80',
      'http://127.0.0.1:80@site.invalid',
      'http://127.0.0.1:99999',
    ]) {
      record({ ...sample, url });
      assert.equal(await readRecord(fixture.stateDir.path), undefined);
    }
  });

  it('puts a deleted record back', async () => {
    const host = await (await open()).hosting.elected;
    rmSync(join(fixture.stateDir.path, 'bridge.json'));
    assert.deepEqual(await eventually('the record', () => findHost(fixture.stateDir.path)), host);
  });

  it('gives way to a host that started while the record was gone', async () => {
    const first = await open();
    await first.hosting.elected;
    const rival = new BridgeServer({ tower: fixture.tower }, 'the-rival');
    cleanUps.push(() => rival.close());
    await rival.listen(0);
    record(rival.record);
    await eventually('the first to resign', () => !first.hosting.isHost);
    assert.deepEqual(await findHost(fixture.stateDir.path), rival.record);
  });

  it('leaves the state in its old format for as long as an older release hosts it', async () => {
    const sample = sampleFolder('tower-scout-1');
    const { hosting, close } = await open();
    // A host that knows only `tower-scout/1` names no version.
    record({ ...(await hosting.elected), stateVersion: undefined });
    cpSync(sample.path, fixture.stateDir.path, { recursive: true });
    const write = () => tower(fixture.repo.path, ['mission', 'M3', '--note', 'A write']);

    assert.match((await write()).stderr, new RegExp(`older Tower & Scout hosts .* process ${process.pid},`));
    assert.equal(fixture.stateDir.read('state.json'), sample.read('state.json'));
    assert.equal((await tower(fixture.repo.path, ['findings'])).code, 0);
    await close();
    assert.equal((await write()).code, 0);
  });

  it('says so when the port that was asked for is taken', async () => {
    const { port } = await otherProgram(() => undefined);
    const { hosting } = await open({ port });
    await failsWith(hosting.elected, 'invalid-argument', new RegExp(`Port ${port} is in use`));
    assert.equal(hosting.isHost, false);
  });
});
