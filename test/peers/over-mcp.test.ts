import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, hang, say } from '../../scripts/scripted-model';
import { applyPreset } from '../../src/agents/acp/presets';
import { patchFilePath } from '../../src/agents/dsh/patch-file';
import { dshConfiguration } from '../../src/agents/mcp-configurations';
import { findHost } from '../../src/bridge/client';
import { runProcess } from '../../src/platform/process';
import { scriptedQwenEnvironment } from '../support/acp';
import { cliPath } from '../support/cli';
import { ScriptedDsh } from '../support/dsh';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';
import { hostFixture } from '../support/hosted-fixture';

describe('agents that reach Tower over MCP', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let hosting: Awaited<ReturnType<typeof hostFixture>>;

  beforeEach(async () => {
    dsh = await ScriptedDsh.start();
    fixture = await TowerFixture.create(undefined, { 'spawn.runtime': 'acp', 'agents.acp.command': 'qwen' });
    const env = await scriptedQwenEnvironment(dsh.model.url);
    const pluginPath = join(cliPath(), '../dsh-plugin.mjs');
    hosting = await hostFixture(fixture, dsh.createRuntimes({ env, pluginPath }));
  });
  afterEach(async () => {
    await hosting.dispose();
    await fixture.tower.dispose();
    await dsh.dispose();
  });

  it('real DSH, with the copied configuration, plans a mission', async () => {
    appendFileSync(patchFilePath(dsh.home), dshConfiguration((await findHost(fixture.stateDir.path))!));
    dsh.model.when('Plan it', call('tower_plan', { missions: [{ title: 'Add a cart', scope: ['cart'] }] }));
    const [command, ...args] = [...dsh.command, '--profile', 'headless', 'Plan it'];
    const env = { ...process.env, ...dsh.env };
    const { stderr } = await runProcess({ command, args, cwd: scratchFolder(), env, timeoutMs: 90_000 });
    assert.ok(dsh.model.requests[0]?.tools.includes('mcp__tower__tower_plan'), stderr.toString());
    assert.equal((await fixture.mission('M1')).title, 'Add a cart');
  });

  it('a real ACP worker is interrupted, takes a follow-up, and completes a mission that merges', async () => {
    const id = await fixture.plan(['cart.txt']);
    dsh.model.when('# Mission M1', hang());
    const { name, worktree } = await fixture.must('spawn', { missionId: id });
    const state = async () => (await fixture.must('roster')).roster[0].state;
    const first = await eventually('the first request', () => dsh.model.requests[0]);
    assert.ok(
      first.tools.includes('mcp__tower__tower_commit') && !first.tools.includes('mcp__tower__tower_merge'),
    );
    await fixture.must('interrupt', { to: name });
    await eventually(
      'the interruption',
      async () => first.state === 'aborted' && (await state()) === 'interrupted',
    );

    dsh.model.reset();
    dsh.model.when(
      'Please go on.',
      call('write_file', { file_path: join(worktree.path, 'cart.txt'), content: 'Cart\n' }),
      call('tower_commit', { message: 'Add a cart' }),
      call('tower_complete', { report: 'Added.' }),
      say('All done.'),
    );
    await fixture.must('send', { to: name, subject: 'Resume', body: 'Please go on.' });
    await eventually('the end of the turn', async () => (await state()) === 'idle');
    const transcript = await fixture.tower.transcript(id, name);
    assert.deepEqual(
      transcript.flatMap(({ tool }) => tool ?? []),
      ['write_file', 'tower_commit', 'tower_complete'],
    );
    assert.equal(transcript.at(-1)!.text, 'All done.');

    const { mergedCommit } = await fixture.must('merge', { missionId: id });
    assert.deepEqual([fixture.parentsOf(mergedCommit).length, fixture.repo.read('cart.txt')], [2, 'Cart\n']);
  });

  it('a real ACP reviewer without MCP over HTTP gives its verdict, and may not write', async () => {
    const command = [
      process.execPath,
      join(__dirname, 'without-http-mcp.cjs'),
      ...applyPreset(['qwen']).command,
    ];
    fixture.configure({ 'agents.acp.command': command, 'review.requireReview': true });
    const { id, tree } = await fixture.completed({ 'cart.txt': 'Cart\n' });
    dsh.model.when(
      'You are reviewer-m1',
      call('tower_review', { status: 'clean', merge: 'merge' }),
      call('write_file', { file_path: join(tree.path, 'meddling.txt'), content: 'Mine' }),
    );
    await fixture.must('spawn', { missionId: id, role: 'reviewer', runtime: 'acp' });
    await eventually('the gates to pass', async () => (await fixture.gates(id)).length === 0);
    assert.equal(tree.has('meddling.txt'), false);
    assert.ok((await fixture.tower.transcript(id, 'reviewer-m1')).some(({ tool }) => tool === 'write_file'));
    const running = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' });
    assert.ok(running.includes(`${cliPath()} mcp`));
  });
});
