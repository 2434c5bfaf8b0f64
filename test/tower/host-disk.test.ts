import assert from 'node:assert/strict';
import fs from 'node:fs';
import promises from 'node:fs/promises';
import { mock } from 'node:test';
import { bash } from '../../scripts/scripted-model';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { codesOf, TowerFixture } from '../support/tower';

const failure = (code: string) => Object.assign(new Error(code), { code });

describe('the host on a failing disk', () => {
  afterEach(() => mock.restoreAll());

  it('judges a check by its exit status where its log cannot be opened or written', async () => {
    const logged: string[] = [];
    const fixture = await TowerFixture.create(undefined, undefined, { log: (line) => logged.push(line) });
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    const log = fixture.tower.logFile(id, 'checks');
    fs.mkdirSync(log, { recursive: true });
    fixture.configure({ 'checks.commands': ['echo the-reason; false'] });
    const refused = await fixture.call('land');
    assert.deepEqual([refused.ok, JSON.stringify(refused).includes('\\nthe-reason')], [false, true]);

    fs.rmdirSync(log);
    fs.symlinkSync('/dev/full', log);
    fixture.configure({ 'checks.commands': ['seq 1 300000'] });
    assert.deepEqual(codesOf(await fixture.call('land')), []);
    assert.match(logged.join(), /checks.log is incomplete: EISDIR.*checks.log is incomplete: ENOSPC/);
  });

  it('saves the end of a turn once the disk has room again', async () => {
    const logged: string[] = [];
    const fixture = await TowerFixture.create(undefined, undefined, { log: (line) => logged.push(line) });
    const gate = new Folder(scratchFolder());
    const script = new ScriptedAgent().when(
      'worker',
      bash(`until test -e "${gate.path}/go"; do sleep 0.02; done`),
    );
    const host = await fixture.tower.host({ runtimes: { dsh: script }, mcpUrl: '' });
    const worker = async () => (await fixture.must('roster')).roster[0];
    try {
      await fixture.must('spawn', { missionId: await fixture.plan(['src']) });
      await eventually('the command', async () => (await worker()).step);
      mock.method(promises, 'rename', () => Promise.reject(failure('ENOSPC')));
      gate.write({ go: '' });
      await eventually('the failure', () => logged.includes('worker-m1: ENOSPC'));
      mock.restoreAll();
      await eventually('the end of the turn', async () => (await worker()).state === 'idle');
    } finally {
      await host.stop();
    }
  });

  it('can watch and read where nothing can be written', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    mock.method(fs, 'mkdirSync', () => {
      throw failure('EROFS');
    });
    mock.method(promises, 'mkdir', () => Promise.reject(failure('EROFS')));
    fixture.tower.watchOutput(id, () => undefined).dispose();
    fixture.tower.watch(() => undefined).dispose();
    await fixture.must('status');
    await fixture.must('diff', { missionId: id });
  });
});
