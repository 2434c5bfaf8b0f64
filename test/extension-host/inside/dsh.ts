import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { scriptAgents } from '../../../scripts/demo/agents';
import { call, ScriptedModel, scriptedDshEnvironment } from '../../../scripts/scripted-model';
import { patchFilePath } from '../../../src/agents/dsh/patch-file';
import { Folder } from '../../support/repository';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { openRepository } from './support/workspace';

describe('real DSH', () => {
  const home = String(process.env.DSH_HOME);
  let model: ScriptedModel;
  let fixture: TowerFixture;

  before(async () => {
    model = await ScriptedModel.start();
    Object.assign(process.env, scriptedDshEnvironment(home, model.url));
    delete process.env.DEEPSEEK_API_KEY;
    fixture = await TowerFixture.create();
    await openRepository(fixture);
  });
  after(() => model.close());

  it('is offered to be set up when it has no key, which stores one and tests the connection', async () => {
    person.start('planFromGoal');
    await person.answer('What do you want done?', 'Anything');
    await person.accept('DSH has no API key', 'Set Up DSH');
    await person.answer('Your DeepSeek API key', ' sk-typed ');
    await person.asked('with the key stored in the editor');
    assert.deepEqual(model.requests, []);
    await person.pick('Test the Connection');
    await person.notification('DSH is ready');
    assert.equal(model.requests[0].apiKey, 'sk-typed');

    person.start('planFromGoal');
    const { value } = await person.asked('What do you want done?');
    assert.equal(value, 'Anything', 'the goal that failed is offered again');
  });

  it('plans a mission as an MCP client of the bridge, which appears in the tree', async () => {
    model.when('Plan it', call('tower_plan', { missions: [{ title: 'Planned over MCP', scope: ['docs'] }] }));
    const { url, token } = JSON.parse(fixture.stateDir.read('bridge.json'));
    const config = {
      serverName: 'tower',
      transport: 'streamable-http',
      url: `${url}/mcp`,
      headers: { Authorization: `Bearer ${token}` },
      failOnStartupError: true,
    };
    const neutral = new Folder(scratchFolder());
    neutral.write({
      'patch.yml': JSON.stringify([{ insert: [{ id: 'mcp', name: '@deepseek-ai/dsh-mcp-client', config }] }]),
    });
    const { node, entry } = JSON.parse(String(process.env.TOWER_TEST_DSH));
    const args = [entry, '--profile', 'headless', '--patch', join(neutral.path, 'patch.yml'), 'Plan it'];
    const env = { ...process.env, DEEPSEEK_API_KEY: 'scripted' };
    await promisify(execFile)(node, args, { cwd: neutral.path, env });
    await person.row('M1 Planned over MCP');
  });

  it("takes any mission through the demo's worker and reviewer on Run Plan", async () => {
    scriptAgents(model, 0);
    const first = await fixture.spawn('M1');
    first.tree.commit({ 'docs/index.md': 'Docs\n' });
    await fixture.complete(first);
    fixture.configure({ 'review.requireReview': true });
    await fixture.plan(['lib/**/*.{js,ts}'], { title: 'Anything', tasks: ['One', 'Two'], deps: ['M1'] });
    await person.row(/M2 Anything.*after M1 · 0\/2/);
    await person.clickOnRow(/^Planned/, 'Run Plan');
    await person.notification('Landed M1, M2.');
    assert.equal(fixture.repo.read('lib/m2.js'), '// Scripted worker, for M2: Anything\n');
    assert.ok(model.requestsFor(({ tools }) => tools.includes('tower_review')).length > 0);
  });

  it('is connected only on consent, and disconnected', async () => {
    const patch = () => readFileSync(patchFilePath(home), 'utf8');
    appendFileSync(patchFilePath(home), '# My own note\n');
    const original = patch();
    person.start('connectDsh');
    await person.asked('Add this row?');
    await person.reads('id: tower-mode');
    await eventually(
      'the diff',
      () => vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputTextDiff,
    );
    assert.equal(patch(), original);
    await person.pick('Connect');
    await person.notification('DSH is connected');
    assert.ok(patch().startsWith(original) && patch().includes('tower-mode/plugin.mjs'));

    person.start('disconnectDsh');
    await person.notification("Tower's row is gone");
    assert.equal(patch(), original);
  });
});
