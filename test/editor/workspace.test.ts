import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { contributes } from '../../package.json';
import chinese from '../../package.nls.zh-cn.json';
import { Editor, photographFailure } from '../support/editor';
import { createRepository, Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';
import { DshTower } from '../tower/dsh-tower';

describe('any workspace, in Chinese', () => {
  const repository = createRepository();
  let editor: Editor;

  before(async () => {
    editor = await Editor.start({ folder: repository.path, restricted: true, locale: 'zh-cn' });
    await editor.showTower();
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(() => editor?.stop());

  it('in Restricted Mode it explains itself and touches nothing, until trust is granted', async () => {
    for (const command of ['Tower: 新建任务…', `Scout: ${chinese['command.scout.openConsole']}`]) {
      await editor.clearNotifications();
      await editor.command(command);
      await editor.notification('信任此工作区').waitFor();
    }
    await editor.sideBar.getByRole('button', { name: '管理工作区信任' }).click();
    assert.equal(repository.has('.git/dsh-tower'), false);

    await editor.page.locator('.workspace-trust-buttons .monaco-button').first().click();
    await editor.sideBar.getByRole('button', { name: '新建任务', exact: true }).waitFor();
  });

  it('Refresh brings the tree into view', async () => {
    await editor.command('View: Show Explorer');
    await editor.command('Tower: 刷新');
    await editor.sideBar.getByRole('button', { name: '新建任务', exact: true }).waitFor();
  });

  describe('from the palette, with nothing selected, each command asks, explains or shows something', () => {
    const hidden = ['tower.refresh', ...contributes.menus.commandPalette.map(({ command }) => command)];
    // Progress is no answer yet, and the dialog that may follow it would block the palette.
    const answers = () =>
      editor.page
        .locator('.notification-toast:not(:has(.monaco-progress-container.active))')
        .or(editor.page.locator('.monaco-dialog-box, .editor-instance, .part.panel'))
        .or(editor.quickInput.filter({ hasNot: editor.page.getByPlaceholder('Type the name of a command') }))
        .filter({ visible: true });

    // The editor shows at most three notifications in 800 ms, and drops the rest.
    beforeEach(() => sleep(300));
    beforeEach(() =>
      eventually('a clear window', async () => {
        await editor.page.keyboard.press('Escape');
        await editor.clearNotifications();
        if (await editor.page.locator('.editor-instance').isVisible()) {
          await editor.command('View: Close All Editors');
        }
        if (await editor.panel.isVisible()) await editor.command('View: Toggle Panel Visibility');
        return (await answers().count()) === 0;
      }),
    );

    for (const { command, category, title } of contributes.commands) {
      if (hidden.includes(command)) continue;
      it(command, async () => {
        await editor.command(`${category}: ${chinese[title.replaceAll('%', '')]}`);
        await answers().first().waitFor();
        assert.equal(
          await editor.page
            .locator('.notification-toast .codicon-error, .dialog-icon.codicon-dialog-error')
            .count(),
          0,
        );
      });
    }
  });
});

describe('folders', () => {
  let editor: Editor;
  const plain = new Folder(scratchFolder());

  before(async () => {
    editor = await Editor.start({ folder: plain.path });
    await editor.showTower();
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(() => editor?.stop());

  it('a folder that is no repository says so, until it becomes one', async () => {
    await editor.sideBar.getByText('Tower needs a git repository').waitFor();
    await editor.command('Tower: Merge');
    await editor.notification('Tower needs a git repository').waitFor();
    plain.git('init');
    await editor.sideBar.getByRole('button', { name: 'New Mission', exact: true }).waitFor();
  });

  it('a tree that first opens to show a new mission has every group filled', async () => {
    const fixture = await TowerFixture.create();
    const { worker } = await fixture.start(['a.txt']);
    await fixture.must('mission', { blocker: 'Which colour?' }, worker);
    await fixture.start(['b.txt'], { title: 'Under way' });
    await editor.open(fixture.repo.path);
    await editor.statusItem(/Tower\s+1/).waitFor();
    assert.equal(await editor.row('Which colour?').count(), 0);
    await editor.command('Tower: New Mission…');
    await editor.answer('What should be different', 'Look around');
    await editor.pick('Survey');
    await editor.answer('Anything else', '');
    await editor.sideBar.getByRole('treeitem', { name: /Look around/, selected: true }).waitFor();
    await editor.row('Under way').waitFor();
  });

  it("a repository of dsh-tower's offers the import, which shows its plan and asks", async () => {
    const theirs = await DshTower.create();
    theirs.saveProject();
    await editor.open(theirs.fixture.repo.path);
    await editor.showTower();
    await editor.row('Import from dsh-tower…').click();
    await editor.asked('Import from dsh-tower, as the plan says?');
    await editor.page.locator('.editor-instance').getByText('Not carried over').waitFor();
    assert.equal(theirs.fixture.stateDir.has('before-import'), false);

    await editor.pick('Import');
    await editor.notification('Imported.').waitFor();
    await editor.row('Ready to Merge').waitFor();
    await editor.row('Fix the login form').waitFor();
  });

  it('each repository of a workspace has its own missions, and a worktree adds none', async () => {
    const [api, web] = await Promise.all(
      ['api', 'web'].map((name) => TowerFixture.on(createRepository(undefined, name))),
    );
    const { tree } = await api.completed({ 'api.txt': 'a' }, undefined, { title: 'In the api' });
    await web.completed({ 'web.txt': 'w' }, undefined, { title: 'On the web' });
    await editor.open([api.repo.path, web.repo.path, tree.path]);
    await editor.showTower();
    await editor.row('On the web').waitFor();
    assert.equal(await editor.sideBar.getByRole('treeitem', { name: /In the api/ }).count(), 1);

    await editor.command('Tower: Merge');
    await editor.pick(/M1 On the web.*web/);
    await editor.notification('Merged M1').waitFor();
    assert.deepEqual([api.repo.has('api.txt'), web.repo.has('web.txt')], [false, true]);
  });
});
