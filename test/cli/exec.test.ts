import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { answers } from '../../src/platform/ports';
import { checkRun } from '../../src/tower/checks/run-command';
import type { Mission } from '../../src/tower/model/records';
import { recordRun } from '../../src/tower/worktrees/run-record';
import { CliProcess, stopAll, tower } from '../support/cli';
import { eventually } from '../support/scratch';
import { failsWith, TowerFixture } from '../support/tower';

const SERVER =
  "require('net').createServer((socket) => socket.destroy()).listen(process.env.PORT, '127.0.0.1');";
const REPORTER = `
  const { argv, env } = process;
  const input = require('fs').readFileSync(0, 'utf8');
  console.log(JSON.stringify([argv.slice(2), process.cwd(), env.TOWER_MISSION, env.TOWER_PORT, input]));
  process.exit(7);`;

describe("a mission's worktree, from the terminal", () => {
  let fixture: TowerFixture;
  let mission: Mission;
  before(async () => {
    fixture = await TowerFixture.create({ 'server.js': SERVER, 'report.js': REPORTER, 'src/a.txt': 'a' });
    const { id } = await fixture.start(['src']);
    await fixture.plan(['lib']);
    mission = (await fixture.project.store.read()).mission(id);
  });
  afterEach(stopAll);
  const run = (...args: string[]) => tower(fixture.repo.path, args);

  it('path prints the folder alone, and nothing where there is none', async () => {
    const { path } = mission.worktree;
    const [named, own, planned] = await Promise.all([
      run('path', 'm1'),
      tower(join(path, 'src'), ['path']),
      run('path', 'M2'),
    ]);
    assert.deepEqual([named.stdout, named.stderr, own.stdout], [`${path}\n`, '', `${path}\n`]);
    assert.deepEqual([planned.code, planned.stdout], [2, '']);
    assert.match(planned.stderr, /no worktree yet.*tower spawn M2/s);
  });

  it("exec hands on the words, the input and the mission's variables, and exits as the program does", async () => {
    const words = ['--json', '-C', '/nowhere', '--help', '--', '', 'a b', '$HOME', '--version'];
    const args = ['exec', 'M1', '--', 'node', 'report.js', ...words];
    const { code, json, stderr } = await tower(fixture.repo.path, args, { input: 'typed' });
    const { path, port } = mission.worktree;
    assert.deepEqual([code, json, stderr], [7, [words, path, 'M1', String(port), 'typed'], '']);
  });

  it('exec tells a signal, a missing program and its own refusal apart', async () => {
    const runs = await Promise.all([
      run('exec', 'M1', '--', 'sh', '-c', 'kill -TERM $$'),
      run('exec', 'M1', '--', 'no-such-program'),
      run('exec', 'M1', '--', './report.js'),
      run('exec', 'M9', '--', 'echo', '--json'),
      run('exec', 'M1', 'npm', '--version'),
      run('exec', 'M1', '--'),
      run('exec', 'M1'),
    ]);
    assert.deepEqual(
      runs.map(({ code }) => code),
      [143, 127, 126, 2, 2, 2, 2],
    );
    assert.equal(runs.map(({ stdout }) => stdout).join(''), '');
    const reasons = [
      /^$/,
      /no-such-program was not found/,
      /executable/,
      /no mission M9/,
      /Put -- before/,
      /No command follows/,
      /config set worktrees.run/,
    ];
    runs.forEach(({ stderr }, index) => assert.match(stderr, reasons[index]));
  });

  it('exec alone runs worktrees.run on the port, once, and leaves nothing when it is told to end', async () => {
    const { port } = mission.worktree;
    fixture.configure({ 'worktrees.run': 'node server.js; echo over' });
    const first = new CliProcess(fixture.repo.path, ['exec', 'M1']);
    await eventually('the server', () => answers(port));
    const second = await run('exec', 'M1');
    assert.match(second.stderr, new RegExp(`runs already, as process ${first.child.pid}.*localhost:${port}`));
    await first.stop();
    assert.deepEqual([first.code, await answers(port)], [143, false]);
  });

  it('exec dies of Ctrl-C, so that a script stops, and takes its background server with it', async () => {
    const { port } = mission.worktree;
    fixture.configure({ 'worktrees.run': 'node server.js & sleep 600' });
    const typed = new CliProcess(fixture.repo.path, ['exec', 'M1'], { atTerminal: true });
    await eventually('the server', () => answers(port));
    typed.type('\x03');
    await typed.ended;
    assert.equal(await answers(port), false);
    const dying = new CliProcess(fixture.repo.path, ['exec', 'M1', '--', 'sh', '-c', 'kill -INT $$']);
    await dying.ended;
    assert.equal(dying.child.signalCode, 'SIGINT');
  });

  it('worktrees.run waits for trust, the set-up and its port', async () => {
    const config = await fixture.tower.config();
    const check = (settings = {}, worktree = {}) =>
      checkRun(
        fixture.project,
        { ...config, ...settings },
        { ...mission, worktree: { ...mission.worktree, ...worktree } },
      );
    assert.equal((await check()).runningAs, undefined);
    await failsWith(
      check({ untrusted: { settings: [{ key: 'worktrees.run', value: 'a' }] } }),
      'config-untrusted',
    );
    await failsWith(check({}, { setup: 'failed' }), 'invalid-transition', /set-up of M1 failed/);
    await failsWith(check({}, { path: join(fixture.repo.path, 'gone') }), 'invalid-transition', /is gone/);
    const other = createServer((socket) => socket.destroy()).listen(mission.worktree.port, '127.0.0.1');
    try {
      await once(other, 'listening');
      await failsWith(check(), 'invalid-transition', new RegExp(`taken by process ${process.pid} `));
      // As when the mission's agent has started the server.
      assert.equal((await check({}, { path: process.cwd() })).runningAs, process.pid);
    } finally {
      other.close();
    }
  });

  it('a teardown keeps the worktree in which worktrees.run is running', async () => {
    await fixture.abandon('M1');
    await recordRun(fixture.project, 'M1');
    const actionOf = async (force: boolean) =>
      (await fixture.must('teardown', { dryRun: true, force })).decisions[0].action;
    assert.deepEqual([await actionOf(false), await actionOf(true)], ['kept', 'would-remove']);
  });
});
