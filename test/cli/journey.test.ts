import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { findHost } from '../../src/bridge/client';
import { isAlive } from '../../src/platform/process-tree';
import { CliProcess, stopAll, tower } from '../support/cli';
import { descendantsOf, ScriptedDsh } from '../support/dsh';
import { createRepository } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const PLAN = `
- title: Write the greeting
  scope: [greeting.txt]
`;

describe('the terminal alone', () => {
  let dsh: ScriptedDsh;
  before(async () => (dsh = await ScriptedDsh.start()));
  after(async () => {
    await stopAll();
    await dsh.dispose();
  });

  it('takes a plan to merged with no host, through a request, Ctrl-C and an approval, following it with log -f', async () => {
    const repo = createRepository();
    const says = async (code: number, args: string[], input?: string) => {
      const run = await tower(repo.path, args, { env: dsh.env, input });
      assert.equal(run.code, code, run.stdout + run.stderr);
      return run.stdout;
    };
    const escalation = { sandbox_permissions: 'danger-full-access', justification: 'It is needed.' };
    dsh.model.when(
      'Write the greeting',
      bash('echo Hello | tee greeting.txt', escalation),
      hang(),
      call('tower_commit', { message: 'Greet' }),
      call('tower_complete', { report: 'Greeted.' }),
      say('The greeting is written.'),
    );
    await says(0, ['config', 'set', 'merge.requireApproval', 'true']);
    await says(0, ['plan', '-'], PLAN);
    const byAgent = await tower(repo.path, ['run'], { env: { ...dsh.env, TOWER_MISSION: 'M7' } });
    assert.match(byAgent.stderr, /spawn-unavailable/);
    const log = new CliProcess(repo.path, ['log', 'M1', '-f']);

    const run = new CliProcess(repo.path, ['run'], { env: dsh.env });
    const answer = await eventually('the request', () => /`tower (permit \w+ once)/.exec(run.stderr)?.[1]);
    await says(0, answer.split(' '));
    // The worker is in the middle of its turn, so the log is live.
    await log.prints(/\$ echo Hello \| tee greeting\.txt\n[^]*^\s*Hello$/m);
    await eventually('the next step', () => dsh.model.requestsFor('Write the greeting').length === 2);

    const started = descendantsOf(run.child.pid!);
    await run.stop('SIGINT');
    assert.equal(run.code, 130);
    assert.match(run.stdout, /^✗ M1 cancelled: .*\n.*`tower run M1`\n$/);
    await eventually('the end of DSH', () => !started.some((pid) => isAlive(pid)));

    assert.match(await says(1, ['run', 'M1']), /M1 approval-required[^]*`tower approve M1`/);
    assert.equal(await findHost(join(repo.path, '.git/dsh-tower')), undefined);
    const approval = new CliProcess(repo.path, ['approve', 'M1'], { atTerminal: true });
    await approval.prints(/\+Hello[^]*Approve M1 at \w+\? /);
    approval.type('y\r');
    await approval.ended;
    assert.equal(await says(0, ['land', 'M1']), '✓ Landed M1.\n');
    assert.equal(repo.read('greeting.txt'), 'Hello\n');

    await log.ended;
    assert.equal(log.code, 0, log.stderr);
    assert.match(log.stdout, /The greeting is written\./);
  });

  it("keeps hosting until another terminal's landing has ended", async () => {
    const gate = join(scratchFolder(), 'gate');
    const checks = [`touch '${gate}.reached'; until [ -e '${gate}' ]; do sleep 0.1; done`];
    const fixture = await TowerFixture.create(undefined, { 'checks.commands': checks });
    await fixture.completed({ 'a.txt': 'a' });
    await fixture.plan(['b.txt'], { title: 'Think for ever' });
    dsh.model.when('Think for ever', hang());
    const run = new CliProcess(fixture.repo.path, ['run', 'M2'], { env: dsh.env });
    await eventually('the worker', () => dsh.model.requestsFor('Think for ever')[0]);
    const land = new CliProcess(fixture.repo.path, ['land', 'M1']);
    await eventually('the check', () => existsSync(`${gate}.reached`));
    await fixture.abandon('M2');
    await eventually('the end of the run', () => run.stderr.includes('others rely on this host'));
    writeFileSync(gate, '');
    await Promise.all([land.ended, run.ended]);
    assert.deepEqual([land.stdout, run.code], ['✓ Landed M1.\n', 0]);
  });
});
