import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { findHost } from '../../src/bridge/client';
import { lookUpHost } from '../../src/bridge/lookup';
import { isAlive } from '../../src/platform/process-tree';
import { gitLock } from '../../src/tower/runtime/locks';
import { CliProcess, serve, stopAll, tower } from '../support/cli';
import { heldCheck } from '../support/host';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const says = (run: CliProcess, pattern: RegExp) =>
  eventually(String(pattern), () => pattern.test(run.stderr));

describe('waiting for the host', () => {
  afterEach(stopAll);

  it('is told, can be cancelled, and is found by doctor, once the host is frozen', async () => {
    const check = heldCheck();
    const fixture = await TowerFixture.create(undefined, check.config);
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    const { path } = fixture.repo;
    const host = await serve(path);
    const during = new CliProcess(path, ['call', 'land']);
    const checkPid = await check.started();
    host.child.kill('SIGSTOP');

    const after = new CliProcess(path, ['merge', id, '--json']);
    const doctor = tower(path, ['doctor', '--json']);
    const cancel = async (run: CliProcess) => {
      await says(run, new RegExp(`Waiting for the host, process ${host.child.pid}`));
      await run.stop('SIGINT');
      return [run.code, run.json.error.code];
    };
    for (const end of await Promise.all([during, after].map(cancel))) {
      assert.deepEqual(end, [130, 'spawn-unavailable']);
    }
    const codes = new Set((await doctor).json.problems.map(({ code }) => code));
    assert.deepEqual(codes, new Set(['lock-holder-frozen', 'host-frozen']));

    const copy = join(scratchFolder(), 'copy');
    cpSync(path, copy, { recursive: true });
    assert.equal((await lookUpHost(join(copy, '.git/dsh-tower'))).presence, 'foreign');
    const record = JSON.parse(fixture.stateDir.read('bridge.json'));
    fixture.stateDir.write({ 'bridge.json': JSON.stringify({ ...record, pid: process.pid }) });
    assert.equal((await lookUpHost(fixture.stateDir.path)).presence, 'gone', 'a reused id');

    host.child.kill('SIGCONT');
    await eventually('the cancelled check to end', () => !isAlive(checkPid));
    assert.ok(await findHost(fixture.stateDir.path));
    assert.equal((await fixture.mission(id)).status, 'completed');
  });

  it('passes on what the host itself waits for, and Ctrl-C ends that wait', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    await serve(fixture.repo.path);
    await gitLock(fixture.tower).hold(async () => {
      const run = new CliProcess(fixture.repo.path, ['call', 'land']);
      await says(run, new RegExp(`Waiting.*git.lock is held by process ${process.pid}`));
      await run.stop('SIGINT');
    });
    assert.equal((await fixture.mission(id)).status, 'completed');
  });
});
