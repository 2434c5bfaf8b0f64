import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { rmSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { todaysStyle, unheardOfStyle } from '../../scripts/demo/styles';
import { hang } from '../../scripts/scripted-model';
import { userFiles } from '../../src/cli/scout/settings-file';
import { CliProcess, serve, stopAll, tower } from '../support/cli';
import { descendantsOf, ScriptedDsh } from '../support/dsh';
import { ask } from '../support/host';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('Scout from the command line, on real DSH', () => {
  let dsh: ScriptedDsh, home: Folder, env: NodeJS.ProcessEnv, folder: string;
  const scout = (line: string, more = {}) =>
    tower(home.path, ['scout', ...line.split(' ')], { env: { ...env, ...more } });
  const manifest = () => JSON.parse(readFileSync(join(folder, '.rollout-scout.json'), 'utf8'));
  const saveSettings = (text: string) => {
    const [file] = userFiles(process.platform, {}, '.');
    home.write({ [file]: text });
    return join(home.path, file);
  };

  before(async () => (dsh = await ScriptedDsh.start()));
  beforeEach(() => {
    dsh.model.reset();
    home = new Folder(scratchFolder('home'));
    env = { ...dsh.env, HOME: home.path, USERPROFILE: home.path };
    folder = join(home.path, 'rollout-scout');
  });
  after(async () => {
    await stopAll();
    await dsh.dispose();
  });

  it('records a baseline, catches a new style against it, and deletes the rest', async () => {
    const file = saveSettings('{"scout": {"concurrency": 6, "autoDelete": true}}');
    let seed = 0;
    dsh.model.when('two ropes', () => hang({ reasoning: todaysStyle(seed++) }));
    const recording = await scout('baseline --max-tokens 100,000');
    assert.equal(recording.code, 0, recording.stdout + recording.stderr);
    assert.ok(recording.stderr.includes(file));
    assert.match(recording.stderr, /30 probes .* tokens, with a limit of 100,000/);
    assert.match(recording.stdout, /Launched 30: 30 recorded[^]*strict: \d+ of 30.*\n +loose: +\d+ of 30/);
    assert.equal(readdirSync(join(/30 probes is in (.*)/.exec(recording.stdout)[1], 'probes')).length, 30);

    const styles = [todaysStyle(0), `\x1b]0;title\x07${unheardOfStyle(0)}`, todaysStyle(1)];
    dsh.model.when('two ropes', () => ({ reasoning: styles.shift(), text: 'Done.' }));
    const { code, stdout } = await scout('run --detector baseline --max-probes 3');
    assert.equal(code, 0);
    assert.match(stdout, /Launched 3: 1 kept, 2 discarded/);
    assert.match(stdout, /1 of 3 judged probes differs from the baseline. Chance alone/);
    assert.ok(!stdout.includes('\x1b'));
    const [, id] = /Scout catch \d +z [\d.]+ +(\S+)\n +Unusual words: "/.exec(stdout);
    const { owned, protected: kept, deleting } = manifest();
    assert.deepEqual([owned, kept, deleting], [[id], [id], []]);
  });

  it('saves its catch at Ctrl-C and ends DSH, and a sweep asks about a former catch', async () => {
    const styles = ["I'll see.\n", 'Hmm.\n'];
    dsh.model.when('two ropes', () => hang({ reasoning: styles.shift() }));
    const run = new CliProcess(home.path, ['scout', 'run', '--max-probes', '2'], { env });
    await eventually('the catch', () => styles.length === 0 && run.stderr.includes('1 kept'));
    // The other child is the shell that would end DSH if the command were killed. It outlasts the command.
    const isDsh = (pid: number) =>
      spawnSync('ps', ['-o', 'args=', '-p', String(pid)]).stdout.includes('bin.js');
    const [dshPid] = descendantsOf(run.child.pid).filter(isDsh);
    await run.stop('SIGINT');
    assert.equal(run.code, 130);
    assert.match(
      run.stdout,
      /^Stopped. Launched 2: 1 kept, 1 stopped[^]*cut off[^]*1 probe .*`tower scout sweep`/,
    );
    assert.throws(() => process.kill(dshPid, 0), /ESRCH/);
    const { owned, protected: kept } = manifest();
    assert.ok(kept.length === 1 && run.stdout.includes(kept[0]));

    const formerlyKept = owned.filter((id) => id !== kept[0]);
    new Folder(folder).write({ '.rollout-scout.json': JSON.stringify({ ...manifest(), formerlyKept }) });
    const unasked = await scout('sweep --json');
    assert.deepEqual(
      [unasked.code, unasked.json.blockers[0].code, unasked.json.deleted],
      [1, 'not-confirmed', 0],
    );
    assert.match((await scout('sweep --yes')).stdout, /Deleted 1 probe/);
    assert.deepEqual(manifest().owned, kept);
  });

  it("refuses in an agent's shell, whatever file the agent names", async () => {
    home.write({ 'mine.json': '{"scout.allowAgentControl": true}' });
    for (const line of ['run', 'baseline --settings mine.json']) {
      const { code, stderr } = await scout(line, { TOWER_MISSION: 'M1' });
      assert.deepEqual([code, stderr.includes('not-authorized')], [2, true], stderr);
    }
    assert.deepEqual(dsh.model.requests, []);
  });

  it('has `tower serve` follow the file as it is edited, and go on hosting while it is broken', async () => {
    const file = saveSettings('{"scout.maxProbs": 1}');
    const { repo } = await TowerFixture.create();
    const host = await serve(repo.path, { env });
    const json = async (path: string, body?: object) => JSON.parse((await ask(host, path, body)).text);
    const tools = async () => (await json('/tools')).tools.map(({ name }) => name);

    const { error } = await json('/rollout-scout', { action: 'start' });
    assert.ok(error.includes(file) && error.includes('"scout.maxProbes"'), error);
    assert.equal((await json('/rollout-scout', { action: 'delete-all' })).error, error);
    assert.ok((await tools()).includes('tower_status') && !(await tools()).includes('scout_start'));

    assert.equal((await json('/rollout-scout', { action: 'protect', id: 'any' })).error, error);

    rmSync(file);
    new Folder(join(file, '../..')).write({ 'Code/User/settings.json': '{' });
    assert.equal((await json('/rollout-scout')).lastError, null);

    saveSettings('{"scout.maxProbes": 1, "scout.prompt": "A riddle", "scout.allowAgentControl": true}');
    dsh.model.when('A riddle', { reasoning: "I'll guess.", text: 'Done.' });
    assert.equal((await json('/tools', { name: 'scout_start' })).isError, false);
    await eventually('the catch', async () => (await json('/rollout-scout')).attempts[0].status === 'kept');
    assert.equal(dsh.model.requests.length, 1);
    assert.ok(host.stderr.includes(`Scout's settings are from ${file}`), host.stderr);
    await host.stop();
  });
});
