import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { bash, call, hang, say } from '../../../scripts/scripted-model';
import { hostFixture } from '../../support/hosted-fixture';
import { converse, ScriptedDsh } from '../../support/dsh';
import { Folder } from '../../support/repository';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';

describe('dsh --profile acp', () => {
  let dsh: ScriptedDsh;
  beforeEach(async () => (dsh = await ScriptedDsh.start('newest')));
  afterEach(() => dsh.dispose());

  it('is a worker, and a reviewer that cannot write whatever the user has allowed DSH', async () => {
    await dsh.connect();
    const wide = { id: 'permission', config: { defaultPreset: 'danger-full-access' } };
    new Folder(dsh.home).write({ 'profiles/acp/cordis.patch.yml': JSON.stringify([wide]) });
    // DSH refuses to start in a folder with such a file.
    const files = { '.env': 'DEEPSEEK_BASE_URL=http://127.0.0.1:1\n' };
    const config = { 'spawn.runtime': 'acp', 'agents.acp.command': 'dsh', 'review.requireReview': true };
    const fixture = await TowerFixture.create(files, config);
    const env = { DSH_PERMISSION_MODE: 'danger-full-access' };
    const hosting = await hostFixture(fixture, dsh.createRuntimes({ env }));
    const outside = scratchFolder();
    const escalation = { sandbox_permissions: 'workspace-write', justification: 'It is needed.' };
    dsh.model
      .when(
        'You are worker-m1',
        bash(`echo 11 > price.txt; touch ${outside}/stray`),
        call('tower_commit', { message: 'Raise' }),
        call('tower_complete', { report: 'Raised.' }),
      )
      .when(
        'You are reviewer-m1',
        call('write', { file_path: 'tool.txt', content: 'a' }),
        bash('cat price.txt; touch shell.txt'),
        bash('touch asked.txt', escalation),
        call('tower_diff'),
        call('tower_review', { status: 'clean', merge: 'merge' }),
      );

    const missionId = await fixture.plan(['price.txt']);
    const tree = new Folder((await fixture.must('spawn', { missionId })).worktree.path);
    await eventually('the work', async () => (await fixture.gates(missionId)).join() === 'no-review');
    await fixture.must('spawn', { missionId, role: 'reviewer' });
    await eventually('the review', async () => (await fixture.gates(missionId)).length === 0);
    assert.deepEqual([tree.git('status', '--porcelain'), readdirSync(outside)], ['', []]);
    const { results, tools } = dsh.model.requestsFor('You are reviewer-m1').at(-1)!;
    assert.match(results[1], /11.*read-only/is);
    assert.ok(!tools.includes('tower_control'), "Connect DSH's row would give it the tower's tools");

    await fixture.must('merge', { missionId });
    assert.equal(fixture.repo.read('price.txt'), '11\n');
    await fixture.tower.dispose();
    await hosting.dispose();
  });

  it('is interrupted, and resumes in a new process', async () => {
    dsh.model.when('Remember', say('Noted.'), hang());
    const chat = await converse(dsh.runtimes.acp, { command: ['dsh'] });
    await chat.turn('Remember 42');
    const ended = chat.turn('Think');
    await eventually('the request', () => dsh.model.requests[1]);
    await chat.conversation.cancel();
    assert.equal((await ended).outcome, 'aborted');
    await chat.conversation.close();

    const { id } = chat.conversation;
    const command = [...dsh.command, 'acp'];
    const resumed = await converse(dsh.runtimes.acp, { id, cwd: chat.cwd, resume: true, command });
    assert.equal((await resumed.turn('Go on')).outcome, 'completed');
    assert.ok(dsh.model.requests.at(-1)!.messages.some(({ content }) => content === 'Noted.'));
  });
});
