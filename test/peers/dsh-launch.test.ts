import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { bash, fail, hang } from '../../scripts/scripted-model';
import { locateDsh } from '../../src/agents/dsh/locate';
import { checkDsh, testConnection } from '../../src/agents/dsh/trial';
import { isAlive } from '../../src/platform/process-tree';
import { converse, descendantsOf, pluginPath, ScriptedDsh } from '../support/dsh';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';

describe('starting and ending DSH', () => {
  let dsh: ScriptedDsh;
  const refusal = (message: RegExp) => ({ code: 'spawn-unavailable', message });

  beforeEach(async () => (dsh = await ScriptedDsh.start()));
  afterEach(() => dsh.dispose());

  function oldNodeFolder() {
    const folder = new Folder(scratchFolder());
    folder.write({ node: '#!/bin/sh\necho v22.9.0\n', 'node.cmd': '@echo v22.9.0\r\n' });
    chmodSync(join(folder.path, 'node'), 0o755);
    return folder.path;
  }

  it('names the fix when DSH is missing', async () => {
    const runtime = dsh.createRuntimes({ env: { PATH: scratchFolder() } }).dsh;
    await assert.rejects(runtime.catalog(), refusal(/not found \(looked for dsh\).*Set Up DSH/));
    const command = [dsh.command[0], join(scratchFolder(), 'bin.js')];
    await assert.rejects(converse(runtime, { command }), refusal(/looked for .*bin\.js/));
  });

  it('names the Node that is too old', async () => {
    const command = [join(oldNodeFolder(), 'node'), dsh.command[1]];
    await assert.rejects(converse(dsh.runtimes.dsh, { command }), refusal(/needs Node 22\.19.*is 22\.9\.0/));
  });

  it('passes over an old Node that comes first on PATH', async () => {
    const PATH = oldNodeFolder() + delimiter + dsh.env.PATH;
    assert.equal((await locateDsh([dsh.command[1]], { PATH }))[0], dsh.command[0]);
  });

  it('asks for the Node that the package beside the script names', async () => {
    const folder = new Folder(scratchFolder());
    const locate = (node: string) => {
      folder.write({ 'lib/bin.js': '', 'package.json': JSON.stringify({ engines: { node } }) });
      return locateDsh([join(folder.path, 'lib/bin.js')], { PATH: dsh.env.PATH });
    };
    await assert.rejects(
      locate('^98.9.0 || >=99'),
      refusal(/needs Node \^98\.9\.0 \|\| >=99, and .* is 2\d/),
    );
    assert.equal((await locate('^20.1.0 || >=22.19.0'))[0], dsh.command[0]);
  });

  it('makes a relative script absolute, since DSH starts in another folder', async () => {
    const [node, script] = dsh.command;
    assert.deepEqual(await locateDsh([node, relative('.', script)], dsh.env), dsh.command);
  });

  it('shows the last words of a DSH that does not start', async () => {
    new Folder(dsh.home).write({ 'cordis.patch.yml': 'not: a list' });
    await assert.rejects(
      dsh.runtimes.dsh.catalog(),
      refusal(/did not start.*must be a top-level YAML array/s),
    );
  });

  it("shows why it cannot read a newer DSH's credentials, without stack frames or useless advice", async () => {
    dsh.saveCredentials({ version: 1, refs: { DEEPSEEK_API_KEY: 'saved' } });
    const { message } = await dsh.runtimes.dsh.catalog().catch((error) => error);
    assert.match(message, /"version" in .*\.credentials\.yaml must be a string/);
    assert.doesNotMatch(message, /^\s+at |Set Up DSH|rc\.8/m);
  });

  it('asks for a missing key, uses a stored one at once, and tests it without leaving a log', async () => {
    const settings: { apiKey?: string } = {};
    const runtime = dsh.createRuntimes({
      env: { DEEPSEEK_API_KEY: undefined },
      dshSettings: () => settings,
    }).dsh;
    const { signal } = new AbortController();
    await assert.rejects(checkDsh(runtime), refusal(/no API key.*DEEPSEEK_API_KEY/));

    settings.apiKey = 'stored';
    await checkDsh(runtime);
    assert.deepEqual(dsh.model.requests, []);
    await testConnection(runtime, signal);
    assert.equal(dsh.model.requests[0].apiKey, 'stored');
    dsh.model.when('ready', fail('Wrong key', 401));
    await assert.rejects(testConnection(runtime, signal), refusal(/Wrong key/));
    assert.deepEqual(await runtime.list(join(dsh.home, 'tower-scout')), []);
  });

  it("starts one process on demand, without the editor's variables, and ends it on dispose", async () => {
    const runtimes = dsh.createRuntimes({ env: { ELECTRON_RUN_AS_NODE: '1' } });
    assert.deepEqual([dsh.log, readdirSync(dsh.home)], [[], ['cordis.patch.yml']]);
    dsh.model.when('Go', bash('echo "[$ELECTRON_RUN_AS_NODE]"'), hang());
    const [chat] = await Promise.all([
      converse(runtimes.dsh),
      converse(runtimes.dsh),
      runtimes.dsh.catalog(),
    ]);
    assert.equal(dsh.log.length, 1);
    await chat.conversation.prompt('Go');
    await eventually('reasoning', () => chat.textOf('reasoning'));
    assert.equal(chat.all('tool-result')[0].text.trim(), '[]');

    await runtimes.dispose();
    assert.equal(isAlive(dsh.pid), false);
    assert.deepEqual(chat.all('turn-end'), [{ type: 'turn-end', outcome: 'aborted' }]);
    await assert.rejects(converse(runtimes.dsh), refusal(/shutting down/));
  });

  it('leaves no process when the host is killed', async () => {
    const cwd = scratchFolder();
    dsh.model.when('Go', bash("trap '' TERM; touch started; sleep 600"));
    const host = fork(join(__dirname, 'doomed-host.ts'), [pluginPath(), cwd], {
      execArgv: ['--require', join(__dirname, '../support/loader.cjs')],
      env: dsh.wholeEnv,
    });
    let family: number[];
    try {
      await eventually('the shell', () => existsSync(join(cwd, 'started')));
      family = descendantsOf(host.pid!);
    } finally {
      host.kill('SIGKILL');
    }
    assert.ok(family.length >= 3);
    await eventually('every process to end', () => !family.some(isAlive));
  });
});
