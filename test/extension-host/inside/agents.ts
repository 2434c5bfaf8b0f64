import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import * as vscode from 'vscode';
import { bash, call, say } from '../../../scripts/scripted-model';
import { findHost } from '../../../src/bridge/client';
import { openWindow } from '../../support/host';
import { eventually, scratchFolder } from '../../support/scratch';
import { ScriptedAgent } from '../../support/scripted-agent';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { closeTabs, openRepository, setUserSetting } from './support/workspace';

const work = (file: string) => [
  bash(`echo done > ${file}`),
  call('tower_commit', { message: `Add ${file}` }),
  call('tower_complete', { report: 'Added.' }),
];

async function rewriteLastLine(text: string) {
  const plan = await person.reads('Throw it away');
  const edit = new vscode.WorkspaceEdit();
  edit.replace(plan.uri, plan.lineAt(plan.lineCount - 1).range, text);
  assert.ok(await vscode.workspace.applyEdit(edit));
  assert.ok(await plan.save());
  await closeTabs();
}

describe('agents other than DSH', () => {
  const agent = new ScriptedAgent();
  let fixture: TowerFixture;
  let host: Awaited<ReturnType<typeof openWindow>>;

  before(async () => {
    fixture = await TowerFixture.create();
    // The host runs the agents, so the test takes that role before the extension can.
    host = await openWindow(fixture.repo.path, { runtimes: { dsh: agent, acp: agent } });
    await host.hosting.elected;
    await openRepository(fixture);
  });
  after(() => host.close());

  it('goes from a typed goal, through an edited plan, to merged commits', async () => {
    const missions = [
      { key: 'cart', title: 'Add a cart', scope: ['cart.txt'] },
      { title: 'Add a checkout', scope: ['checkout.txt'], deps: ['cart'] },
      {
        title: 'Rewrite $(bug) [it](command:x)',
        scope: ['README.md'],
        tasks: ['Throw it away', 'Start again'],
      },
    ];
    agent
      .when('Build a shop', call('tower_plan', { missions }), say('Three missions.'))
      .when(': Add a cart', ...work('cart.txt'))
      .when(': Add a checkout', ...work('checkout.txt'))
      .when(': Add a receipt', ...work('receipt.txt'));
    const proposal = () => person.asked('Proposed Missions');
    person.start('planFromGoal');
    await person.answer('What do you want done?', 'Build a shop');

    const first = await proposal();
    first.pressed.fire(first.buttons.find(({ tooltip }) => tooltip === 'Edit the Plan'));
    await rewriteLastLine('- { title: Add a receipt, scope: [../receipt.txt] }');
    await person.accept('missions[3].scope', 'Edit Again');
    await rewriteLastLine('- { title: Add a receipt, scope: [receipt.txt] }');

    await person.choice('Add a receipt');
    assert.equal((await proposal()).selectedItems.length, 4);
    await person.pick('Rewrite $');
    (await proposal()).hide();
    await person.accept('were not created', 'Show Them Again');
    assert.equal((await proposal()).selectedItems.length, 3);
    assert.equal((await fixture.must('status')).total, 0);
    (await proposal()).accepted.fire();
    await person.notification('Landed');
    const { counts, total } = await fixture.must('status');
    assert.deepEqual([counts.merged, total], [3, 3]);
    assert.equal(fixture.repo.git('ls-files'), 'README.md\ncart.txt\ncheckout.txt\nreceipt.txt');
    assert.equal(fixture.repo.git('rev-list', '--first-parent', '--merges', '--count', 'HEAD'), '3');
  });

  it('opens a terminal in which `tower` acts as the worker', async () => {
    const { id, tree } = await fixture.start(['port.txt'], { title: 'By hand' });
    await person.contextMenu(`${id} By hand`, 'Open Terminal in Worktree');
    const terminal = await eventually('the terminal', () => vscode.window.activeTerminal);
    terminal.sendText(`echo $TOWER_PORT > port.txt; tower call commit '{"message":"By hand"}'`);
    await person.row(/By hand.*\+1/);
    terminal.dispose();
    assert.equal(tree.git('log', '-1', '--format=%s'), 'By hand');
    assert.equal(Number(tree.read('port.txt')), (await fixture.mission(id)).worktree.port);
  });

  it('copies MCP configurations that work', async () => {
    const copy = async (form: string, message: string) => {
      person.start('copyMcpConfiguration');
      await person.pick(form);
      await person.notification(message);
      return JSON.parse(await vscode.env.clipboard.readText()).mcpServers.tower;
    };
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport(await copy('Command', 'Paste it')));
    const { tools } = await client.listTools().finally(() => client.close());
    assert.ok(tools.some(({ name }) => name === 'tower_land'));

    const { url, token } = await findHost(fixture.stateDir.path);
    assert.deepEqual(await copy('HTTP', 'keep it out'), {
      type: 'http',
      url: `${url}/mcp`,
      headers: { Authorization: `Bearer ${token}` },
    });
  });

  describe('for someone without DSH', () => {
    const { PATH = '' } = process.env;
    let programs: string;
    // The host runs the scripted agent, so these files are only ever found.
    const install = (name: string) => writeFileSync(join(programs, name), '', { mode: 0o755 });
    const setting = (key: string) => vscode.workspace.getConfiguration('tower').inspect(key).globalValue;

    beforeEach(() => {
      programs = scratchFolder('agents');
      const others = PATH.split(delimiter).filter((folder) => !existsSync(join(folder, 'dsh')));
      process.env.PATH = [programs, ...others].join(delimiter);
      install('qwen');
    });
    afterEach(async () => {
      process.env.PATH = PATH;
      for (const key of ['spawn.workerAgent', 'spawn.reviewerAgent']) await setUserSetting(key);
    });

    it('Plan from Goal and Run Plan ask for an agent first, and the answer is kept', async () => {
      person.start('planFromGoal');
      await person.asked('from now on');
      await person.dismissAll();
      assert.equal(setting('spawn.workerAgent'), undefined);

      const missionId = await fixture.plan(['first.txt'], { title: 'Add a first file' });
      agent.when(': Add a first file', ...work('first.txt'));
      await vscode.commands.executeCommand('tower.refresh');
      void vscode.commands.executeCommand('tower.runPlan', { toRun: [missionId] });
      await person.asked('from now on');
      await person.pick(/Qwen Code/);
      await person.notification(`Landed ${missionId}`);
      assert.equal(setting('spawn.workerAgent'), 'qwen');
      assert.equal((await fixture.tower.missionDetail(missionId)).agents[0].agent, 'qwen');
    });

    it('lets one agent build and another review', async () => {
      install('gemini');
      person.start('chooseAcpAgent');
      await person.pick(/Qwen Code.*tested with/);
      await person.asked('Which agent should review');
      await person.pick(/Gemini CLI/);
      await person.notification('Saved in your user settings');
      assert.deepEqual([setting('spawn.workerAgent'), setting('spawn.reviewerAgent')], ['qwen', 'gemini']);
    });
  });
});
