import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import gates from '../../l10n/zh-cn/gates.json';
import { contributes } from '../../package.json';
import chinese from '../../package.nls.zh-cn.json';
import { Editor, photographFailure } from '../support/editor';
import { createRepository } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('a new workspace, in Chinese', () => {
  const repository = createRepository();
  let editor: Editor;
  const newMission = () => editor.sideBar.getByRole('button', { name: '新建任务', exact: true });

  before(async () => {
    editor = await Editor.start({ folder: repository.path, restricted: true, locale: 'zh-cn' });
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(() => editor?.stop());

  it('explains itself and touches nothing in Restricted Mode, and has every command once it is trusted', async () => {
    await editor.showTower();
    for (const command of ['Tower: 新建任务…', `Scout: ${chinese['command.scout.openConsole']}`]) {
      await editor.command(command);
      await editor.notification('信任此工作区').waitFor();
      await editor.clearNotifications();
    }
    await editor.sideBar.getByRole('button', { name: '管理工作区信任' }).click();
    assert.equal(repository.has('.git/dsh-tower'), false);

    await editor.page.locator('.workspace-trust-buttons .monaco-button').first().click();
    await newMission().waitFor();
    await editor.command('View: Close All Editors');

    const hidden = contributes.menus.commandPalette.map(({ command }) => command);
    const listed = [...(await editor.commandsIn('Tower')), ...(await editor.commandsIn('Scout'))];
    const unlisted = contributes.commands
      .filter(({ command }) => !hidden.includes(command))
      .map(({ category, title }) => `${category}: ${chinese[title.replaceAll('%', '')]}`)
      .filter((label) => !listed.includes(label));
    assert.deepEqual(unlisted, []);
  });

  it("words a gate's detail and remedy in Chinese", async () => {
    const fixture = await TowerFixture.on(repository);
    await fixture.completed({ 'stray.txt': '' }, ['a.txt']);
    const tooltip = editor.page.locator('.monaco-hover').filter({ hasText: 'stray.txt' });
    await editor.hoverUntil(editor.row(/^超出范围/).locator('.label-name'), tooltip);
    const text = await tooltip.innerText();
    assert.ok(text.includes(gates['Outside the scope: {0}.'].replace('{0}', 'stray.txt')), text);
    assert.ok(text.includes(gates['If the mission needs them, widen its scope.']), text);
  });

  it('says on Refresh that a folder is no repository, until it becomes one', async () => {
    renameSync(join(repository.path, '.git'), join(scratchFolder(), 'former.git'));
    await editor.command('View: Show Explorer');
    await editor.command('Tower: 刷新');
    await editor.sideBar.getByText('git 仓库').first().waitFor();
    await editor.command('Tower: 合并');
    await editor.notification('git 仓库').waitFor();
    repository.git('init');
    await newMission().waitFor();
  });
});
