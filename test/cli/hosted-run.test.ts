import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { findHost } from '../../src/bridge/client';
import { isAlive } from '../../src/platform/process-tree';
import { CliProcess, stopAll, tower } from '../support/cli';
import { descendantsOf, ScriptedDsh } from '../support/dsh';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('tower run, where nobody hosts', () => {
  let dsh: ScriptedDsh;
  before(async () => (dsh = await ScriptedDsh.start()));
  after(async () => {
    await stopAll();
    await dsh.dispose();
  });

  it('shows a request, stops its agent at Ctrl-C, and resumes it the next time', async () => {
    const fixture = await TowerFixture.create();
    const { path } = fixture.repo;
    await fixture.plan(['note.txt'], { title: 'Leave a note' });
    const outside = scratchFolder();
    const escalation = { sandbox_permissions: 'danger-full-access', justification: 'It is needed.' };
    dsh.model.when(
      'Leave a note',
      bash(`echo kept > note.txt; touch ${outside}/allowed`, escalation),
      hang(),
      call('tower_commit', { message: 'Note' }),
      call('tower_complete', { report: 'Noted.' }),
      say('Done.'),
    );

    const first = new CliProcess(path, ['run', '--json'], { env: dsh.env });
    const request = await eventually('the request', () => /`tower permit (\w+) once/.exec(first.stderr)?.[1]);
    await fixture.must('permit', { request, answer: 'once' });
    await eventually('the next step', () => dsh.model.requestsFor('Leave a note').length === 2);
    assert.deepEqual(readdirSync(outside), ['allowed']);
    const started = descendantsOf(first.child.pid!);
    await first.stop('SIGINT');
    assert.deepEqual(
      [first.code, first.json.blockers.map(({ code, remedy }) => [code, remedy])],
      [130, [['cancelled', 'Go on: `tower run M1`']]],
    );
    await eventually('the end of DSH', () => !started.some((pid) => isAlive(pid)));
    assert.equal((await fixture.must('roster')).roster[0].state, 'interrupted');

    const second = await tower(path, ['run'], { env: dsh.env });
    assert.deepEqual([second.code, second.stdout], [0, '✓ Landed M1.\n'], second.stderr);
    assert.equal(fixture.repo.read('note.txt'), 'kept\n');
    assert.equal(await findHost(fixture.stateDir.path), undefined);
  });
});
