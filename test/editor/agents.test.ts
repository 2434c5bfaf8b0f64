import assert from 'node:assert/strict';
import { appendFileSync, readdirSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { bash, call, say } from '../../scripts/scripted-model';
import { patchFilePath } from '../../src/agents/dsh/patch-file';
import { findHost } from '../../src/bridge/client';
import { ScriptedDsh } from '../support/dsh';
import { Editor, photographFailure } from '../support/editor';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('agents in the editor', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let editor: Editor;

  const work = (file: string) => [
    bash(`echo done > ${file}`),
    call('tower_commit', { message: `Add ${file}` }),
    call('tower_complete', { report: 'Added.' }),
  ];

  async function rewriteLastLine(text: string) {
    const { page } = editor;
    const tab = page.getByRole('tab', { name: 'plan.yaml' });
    await page.locator('.editor-instance .view-line', { hasText: 'Throw it away' }).click();
    await page.keyboard.press('ControlOrMeta+End');
    await page.keyboard.press('Shift+Home');
    await page.keyboard.insertText(text);
    await tab.and(page.locator('.dirty')).getByRole('button', { name: 'Close' }).click();
    await editor.confirm('Save');
  }

  before(async () => {
    dsh = await ScriptedDsh.start();
    fixture = await TowerFixture.create();
    const env = { ...dsh.env, DEEPSEEK_API_KEY: undefined };
    editor = await Editor.start({
      folder: fixture.repo.path,
      env,
      settings: { 'terminal.integrated.gpuAcceleration': 'off', 'files.autoSave': 'off' },
    });
  });
  afterEach(async function () {
    await photographFailure(editor, this.currentTest);
    await editor.page.keyboard.press('Escape');
    await editor.clearNotifications();
  });
  after(async () => {
    await editor?.stop();
    await dsh.dispose();
  });

  it('offers Set Up DSH when there is no key, stores one and tests the connection', async () => {
    await editor.command('Tower: Plan from Goal…');
    await editor.answer('What do you want done?', 'Anything');
    await editor.accept('DSH has no API key', 'Set Up DSH');
    await editor.answer('Your DeepSeek API key', ' sk-typed ');
    await editor.asked('with the key stored in the editor');
    await editor.screenshot('agents-set-up');
    assert.deepEqual(dsh.model.requests, []);
    await editor.pick('Test the Connection');
    await editor.notification('DSH is ready').waitFor();
    assert.equal(dsh.model.requests[0].apiKey, 'sk-typed');
  });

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
    dsh.model
      .when('Build a shop', call('tower_plan', { missions }), say('Three missions.'))
      .when(': Add a cart', ...work('cart.txt'))
      .when(': Add a checkout', ...work('checkout.txt'))
      .when(': Add a receipt', ...work('receipt.txt'));
    await editor.command('Tower: Plan from Goal…');
    await editor.asked('What do you want done?');
    assert.equal(await editor.input.inputValue(), 'Anything', 'the goal that failed is offered again');
    await editor.answer('What do you want done?', 'Build a shop');
    await editor.asked('Proposed Missions');

    await editor.quickInput.getByRole('button', { name: 'Edit the Plan' }).click();
    await rewriteLastLine('- { title: Add a receipt, scope: [../receipt.txt] }');
    await editor.accept('missions[3].scope', 'Edit Again');
    await rewriteLastLine('- { title: Add a receipt, scope: [receipt.txt] }');

    await editor.choices.filter({ hasText: 'Add a receipt' }).waitFor();
    await editor.quickInput.getByText('4 Selected').waitFor();
    await editor.screenshot('agents-proposal');
    await editor.pick('Rewrite $');
    await editor.quickInput.getByText('3 Selected').waitFor();
    await editor.input.press('Escape');
    await editor.accept('were not created', 'Show Them Again');
    await editor.quickInput.getByText('3 Selected').waitFor();
    assert.equal((await fixture.must('status')).total, 0);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await eventually('three merges', async () => (await fixture.must('status')).counts.merged === 3);
    assert.equal((await fixture.must('status')).total, 3);
    assert.equal(fixture.repo.git('ls-files'), 'README.md\ncart.txt\ncheckout.txt\nreceipt.txt');
    assert.equal(fixture.repo.git('rev-list', '--first-parent', '--merges', '--count', 'HEAD'), '3');
  });

  it("asks about a worker's requests to leave its sandbox", async () => {
    const outside = scratchFolder();
    const escalate = (command: string, justification: string) =>
      bash(command, { sandbox_permissions: 'danger-full-access', justification });
    dsh.model.when(
      ': Reach out',
      escalate(`touch ${outside}/denied`, 'First [try](command:x).'),
      escalate(`touch ${outside}/allowed`, 'Second try.'),
      escalate(`: ${'long '.repeat(200)}; touch ${outside}/reviewed`, 'Third try.'),
    );
    const missionId = await fixture.plan(['far.txt'], { title: 'Reach out' });
    await editor.command('Tower: Spawn Worker');
    await editor.pick('Reach out');

    await editor.notification(`worker-${missionId.toLowerCase()} asks for permission`).waitFor();
    // A notification stays only while the pointer is on it.
    await editor.notification('First').hover();
    await editor.statusItem('waits for permission').waitFor();
    await editor.screenshot('agents-permission');
    assert.equal(await editor.notification('First').locator('.notification-list-item-message a').count(), 0);
    await editor.accept('First', 'Deny');
    await editor.accept('Second try', 'Allow Once');
    await editor.accept('Third try', 'Review…');
    assert.match(await editor.dialog.innerText(), /touch .*reviewed/);
    await editor.confirm('Allow Once');
    await eventually('the last command', () => readdirSync(outside).includes('reviewed'));
    assert.deepEqual(readdirSync(outside), ['allowed', 'reviewed']);
    await editor.statusItem('waits for permission').waitFor({ state: 'detached' });
  });

  it('opens a terminal in which `tower` acts as the worker', async () => {
    const { id, tree } = await fixture.start(['port.txt'], { title: 'By hand' });
    await editor.showTower();
    await editor.contextMenu(editor.row(`${id} By hand`), 'Open Terminal in Worktree');
    await editor.page
      .locator('.terminal-wrapper.active .xterm-rows.xterm-focus', { hasText: /[$#>%]/ })
      .waitFor();
    await editor.page.keyboard.type(
      `echo $TOWER_PORT > port.txt; tower call commit '{"message":"By hand"}'\n`,
    );
    await eventually('the commit', () => tree.git('log', '-1', '--format=%s') === 'By hand');
    assert.equal(Number(tree.read('port.txt')), (await fixture.mission(id)).worktree.port);
  });

  it('copies MCP configurations that work', async () => {
    const copy = async (form: string, message: string) => {
      await editor.command('Tower: Copy MCP Configuration');
      await editor.pick(form);
      await editor.notification(message).waitFor();
      return editor.clipboard();
    };
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport(JSON.parse(await copy('tower mcp', 'Paste it')).mcpServers.tower),
    );
    const { tools } = await client.listTools().finally(() => client.close());
    assert.ok(tools.some(({ name }) => name === 'tower_land'));

    const { url, token } = (await findHost(fixture.stateDir.path))!;
    assert.deepEqual(JSON.parse(await copy('HTTP', 'keep it out')).mcpServers.tower, {
      type: 'http',
      url: `${url}/mcp`,
      headers: { Authorization: `Bearer ${token}` },
    });
  });

  it('connects DSH only on consent, and disconnects it', async () => {
    const patch = () => new Folder(dsh.home).read('cordis.patch.yml');
    appendFileSync(patchFilePath(dsh.home), '# My own note\n');
    const original = patch();
    await editor.command('Tower: Connect DSH');
    await editor.page.locator('.monaco-diff-editor .view-line', { hasText: 'id: tower-mode' }).waitFor();
    await editor.asked('Add this row?');
    await editor.screenshot('agents-connect');
    assert.equal(patch(), original);
    await editor.pick('Connect');
    await editor.notification('DSH is connected').waitFor();
    assert.ok(patch().startsWith(original) && patch().includes('tower-mode/plugin.mjs'));

    await editor.command('Tower: Disconnect DSH');
    await editor.notification("Tower's row is gone").waitFor();
    assert.equal(patch(), original);
  });

  it('marks which ACP presets are tested, and makes the chosen one the runtime', async () => {
    await editor.command('Tower: Choose ACP Agent…');
    await editor.choices.filter({ hasText: /Gemini CLI.*not tested/ }).waitFor();
    await editor.screenshot('agents-presets');
    await editor.pick(/Qwen Code.*tested with/);
    await eventually('the settings', async () => (await fixture.tower.config())['spawn.runtime'] === 'acp');
    assert.equal((await fixture.tower.config())['agents.acp.command'], 'qwen');
  });
});
