import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { mock } from 'node:test';
import { hang } from '../../scripts/scripted-model';
import { findHost, hostLink } from '../../src/bridge/client';
import { REPOSITORY_HEADER } from '../../src/bridge/record';
import { RemoteTower } from '../../src/dsh-plugin/mode/remote-tower';
import { TERMINAL } from '../../src/tower/model/callers';
import { ask, heldCheck, openWindow } from '../support/host';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { failsWith, TowerFixture } from '../support/tower';

describe('a host and another repository', () => {
  let fixture: TowerFixture;
  const windows: Awaited<ReturnType<typeof openWindow>>[] = [];

  beforeEach(async () => (fixture = await TowerFixture.create()));
  afterEach(async () => {
    mock.restoreAll();
    await Promise.all(windows.splice(0).map(({ close }) => close()));
  });

  async function open(folder = fixture.repo.path, options = {}) {
    const window = await openWindow(folder, options);
    windows.push(window);
    return { ...window, record: await window.hosting.elected };
  }

  function copy() {
    const path = join(scratchFolder(), 'copy');
    cpSync(fixture.repo.path, path, { recursive: true });
    return TowerFixture.on(new Folder(path), { hostLink });
  }

  it('is not trusted by a copy, whatever its record says', async () => {
    const { record } = await open();
    const { stateDir, repo } = await copy();
    const { url, token, pid } = record;
    for (const content of [record, { url, token, pid }, { ...record, stateDir: stateDir.path }]) {
      stateDir.write({ 'bridge.json': JSON.stringify(content) });
      assert.equal(await findHost(stateDir.path), undefined);
      await failsWith((await RemoteTower.at(repo.path)).tools(), 'spawn-unavailable', /No Tower host/);
    }
    const own = await open(repo.path);
    assert.deepEqual([own.hosting.isHost, own.record.token === token], [true, false]);
    assert.deepEqual(await findHost(fixture.stateDir.path), record);
  });

  it('is told apart even where it is of a release that does not say what it hosts', async () => {
    const { url, token, pid } = (await open()).record;
    mock.method(ServerResponse.prototype, 'setHeader', function (this: ServerResponse, name, value) {
      const { prototype } = Object.getPrototypeOf(ServerResponse);
      return name === REPOSITORY_HEADER ? this : prototype.setHeader.call(this, name, value);
    });
    fixture.stateDir.write({ 'bridge.json': JSON.stringify({ url, token, pid }) });
    const found = [await findHost(fixture.stateDir.path), await findHost((await copy()).stateDir.path)];
    assert.deepEqual(found, [{ url, token, pid }, undefined]);
  });

  it('keeps its agents, which a copy does not count as running', async () => {
    const { tower } = await open(undefined, {
      runtimes: { dsh: new ScriptedAgent().when('worker', hang()) },
    });
    await tower.run('spawn', { missionId: await fixture.plan(['src']) }, TERMINAL);
    const states = [await copy(), fixture].map(async (each) => (await each.must('roster')).roster[0].state);
    assert.deepEqual(await Promise.all(states), ['interrupted', 'running']);
  });

  it('leaves alone a copy that takes its place during a landing', async () => {
    const check = heldCheck();
    fixture.configure(check.config);
    await fixture.completed({ 'a.txt': 'a' });
    const script = new ScriptedAgent().when('worker', hang());
    const { tower, hosting, record } = await open(undefined, { runtimes: { dsh: script } });
    await tower.run('spawn', { missionId: await fixture.plan(['src']) }, TERMINAL);
    const landing = Promise.allSettled([tower.run('land', {}, TERMINAL)]);
    await check.started();

    const away = join(scratchFolder(), 'away');
    renameSync(fixture.repo.path, away);
    cpSync(away, fixture.repo.path, { recursive: true });
    const stored = () => {
      // The holder of a lock removes it by its token, wherever it finds it.
      const files = Object.entries(fixture.stateDir.snapshot()).filter(([name]) => !name.endsWith('.lock'));
      return [fixture.repo.git('for-each-ref'), files];
    };
    const before = stored();
    assert.equal((await ask(record, '/config')).status, 503);
    check.release();
    await landing;
    await eventually('the host to resign', () => !hosting.isHost && script.requests[0].state === 'aborted');
    await failsWith(tower.run('status', {}, TERMINAL), 'repo-invalid', /moved, deleted or replaced/);
    await windows.pop()?.close();
    assert.deepEqual(stored(), before);
  });

  it('lets a moved repository have a new host, and hosts it again if it returns', async () => {
    const { hosting } = await open();
    const away = join(scratchFolder(), 'away');
    renameSync(fixture.repo.path, away);
    assert.equal((await open(away)).hosting.isHost, true);
    await windows.pop()?.close();
    await eventually('the host to resign', () => !hosting.isHost);
    assert.equal(existsSync(fixture.repo.path), false);
    renameSync(away, fixture.repo.path);
    await eventually('the host to return', () => hosting.isHost);
  });

  it('has its damaged record named by doctor and by the next host', async () => {
    await fixture.must('init');
    const linked = await TowerFixture.on(fixture.repo, { hostLink });
    const file = join(fixture.stateDir.path, 'bridge.json');
    fixture.stateDir.write({ 'bridge.json': '' });
    assert.equal((await linked.must('doctor')).problems[0].code, 'host-record-damaged');
    assert.deepEqual((await linked.must('doctor', { fix: true })).problems, []);
    rmSync(file, { force: true });
    mkdirSync(file);
    assert.match((await open()).logged.join(), /bridge.json is damaged/);
  });
});
