import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bash, call } from '../../scripts/scripted-model';
import { connect, planConnection } from '../../src/agents/dsh/connection';
import { converse, pluginPath, ScriptedDsh } from '../support/dsh';
import { DshWeb } from '../support/dsh-web';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';
import { hostFixture } from '../support/hosted-fixture';

const IMITATION = pathToFileURL(join(__dirname, 'imitation.mjs')).href;
const imitate = (change: string) => ({ insert: [{ id: change, name: IMITATION, config: { change } }] });

/** Each stopped every conversation. `dsh web` is not meant by the rows that stand for the headless profile's. */
const CHANGES = {
  'settings has no get': { home: imitate('noSettingsGet') },
  'the assembly has no tools': { home: imitate('fixedTools') },
  'the effort is fixed before the request': { home: imitate('fixedEffort') },
  'the sandbox waits for the command line': {
    headless: { id: 'sandbox-policy', inject: ['headlessStartup'] },
  },
  'saved keys are off': { headless: { id: 'credentials', disabled: true } },
};

describe("rc.8 with a newer DSH's changes forced on it", () => {
  let dsh: ScriptedDsh;
  const launch = () => ({ command: dsh.command, env: dsh.wholeEnv, pluginPath: pluginPath() });
  const connectDsh = async () => connect(launch(), await planConnection(dsh.home), () => undefined);

  beforeEach(async () => (dsh = await ScriptedDsh.start()));
  afterEach(() => dsh.dispose());

  const all = Object.values(CHANGES);
  for (const [name, changes] of [
    ...Object.entries(CHANGES).map(([title, change]) => [title, [change]] as const),
    ['all of that together', all] as const,
  ]) {
    it(`runs a confined worker with its effort and the saved key, and connects, where ${name}`, async () => {
      dsh.addRows(changes.flatMap(Object.values));
      dsh.saveCredentials({ DEEPSEEK_API_KEY: 'saved' });
      const outside = scratchFolder();
      dsh.model.when('Go', bash(`touch mine ${outside}/theirs`));
      const runtime = dsh.createRuntimes({ env: { DEEPSEEK_API_KEY: undefined } }).dsh;
      const chat = await converse(runtime, { reasoningEffort: 'low' });

      assert.deepEqual(await chat.turn('Go'), { type: 'turn-end', outcome: 'completed' });
      assert.deepEqual([readdirSync(chat.cwd), readdirSync(outside)], [['mine'], []]);
      const { effort, apiKey, tools } = dsh.model.requests[1];
      assert.deepEqual(
        [effort, apiKey, tools.sort()],
        ['low', 'saved', ['bash', 'edit', 'glob', 'grep', 'read', 'write']],
      );
      await connectDsh();
      assert.equal(dsh.model.requests.length, 2, 'the check asks the model nothing');
    });
  }

  it('still notices a missing key where settings has no get', async () => {
    dsh.addRows([imitate('noSettingsGet')]);
    const runtime = dsh.createRuntimes({ env: { DEEPSEEK_API_KEY: undefined } }).dsh;
    await assert.rejects(converse(runtime), /no API key/);
  });

  it('takes the row back when no turn runs with it', async () => {
    dsh.addRows([imitate('brokenTurns')]);
    const { before } = await planConnection(dsh.home);
    await assert.rejects(connectDsh(), /trial turn failed.*No prompt today/);
    assert.equal(new Folder(dsh.home).read('cordis.patch.yml'), before);
  });

  describe('in dsh web', () => {
    let web: DshWeb;
    let fixture: TowerFixture;

    async function startWeb(rows: object[]) {
      await dsh.connect();
      // After ours, so that its prepended listeners are the outermost.
      dsh.addRows(rows);
      [web, fixture] = await Promise.all([DshWeb.start(dsh), TowerFixture.create()]);
      return web.newConversation(fixture.repo.path);
    }
    afterEach(async () => {
      await web.stop();
      await fixture.tower.dispose();
    });

    it('leaves an ordinary chat alone and runs Tower mode, with all changes together', async () => {
      const chat = await startWeb(all.flatMap((change) => change.home ?? []));
      const hosting = await hostFixture(fixture, {});
      const ordinary = await web.turn(chat);
      assert.ok(ordinary.tools.includes('todo_write') && !ordinary.tools.includes('tower_status'));
      assert.doesNotMatch(ordinary.prompt, /# Tower mode/);

      await web.command(chat, '/tower on');
      const on = await web.turn(chat, call('tower_status'));
      assert.ok(!on.tools.includes('todo_write') && on.tools.includes('tower_status'));
      assert.match(`${on.prompt} ${on.results[0]}`, /# Tower mode.*"ok":true/s);

      await web.command(chat, '/tower off');
      const { tools } = await web.turn(chat);
      assert.deepEqual(new Set(tools), new Set([...ordinary.tools, 'tower_mode', 'tower_control']));
      await hosting.dispose();
    });

    it('runs an ordinary chat despite an unforeseen change, a damaged file and a host that never answers', async () => {
      const chat = await startWeb([imitate('otherSections')]);
      const runs = async () => assert.match((await web.turn(chat, bash('echo Alive'))).results[0], /Alive/);
      await runs();
      assert.match(web.process.lastWords, /Tower mode: /);

      const silent = createServer((socket) => socket.on('error', () => undefined)).unref();
      await once(silent.listen(0, '127.0.0.1'), 'listening');
      const hosting = await hostFixture(fixture, {});
      const record = { ...hosting.record, url: `http://127.0.0.1:${silent.address().port}` };
      await hosting.dispose();
      fixture.stateDir.write({ 'bridge.json': JSON.stringify(record) });
      await runs();
      silent.close();

      new Folder(dsh.home).write({ 'tower-mode/modes.json': '{"form' });
      await runs();
    });
  });
});
