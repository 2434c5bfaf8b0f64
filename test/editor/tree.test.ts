import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { Editor, photographFailure } from '../support/editor';
import { whileHostIsUnheard } from '../support/editor-link';
import { createRepository, Folder } from '../support/repository';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('the tree', () => {
  let editor: Editor;
  let api: TowerFixture, web: TowerFixture;

  before(async () => {
    [api, web] = await Promise.all(
      ['api', 'web'].map((name) => TowerFixture.on(createRepository(undefined, name))),
    );
    const { tree } = await api.completed({ 'api.txt': 'a' }, undefined, { title: 'In the api' });
    editor = await Editor.start({ folder: [api.repo.path, web.repo.path, tree.path] });
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(() => editor?.stop());

  it("has each repository's missions, none twice for a worktree, even if they change as it first opens", async () => {
    await editor.statusItem(/Tower\s+1/).waitFor();
    await whileHostIsUnheard(editor.page, async (link) => {
      await editor.showTower();
      await link.holdFrom('"label":"api"');
      await web.completed({ 'web.txt': 'w' }, undefined, { title: 'On the web' });
      await link.sent('Ready to merge: 2');
    });
    await editor.row(/On the web.*can merge/).waitFor();
    assert.equal(await editor.sideBar.getByRole('treeitem', { name: /In the api/ }).count(), 1);

    await editor.command('Tower: Merge');
    await editor.pick(/M1 On the web.*web/);
    await editor.notification('Merged M1').waitFor();
    assert.deepEqual([api.repo.has('api.txt'), web.repo.has('web.txt')], [false, true]);
    await editor.clearNotifications();
  });

  it('takes a click on a row, a button and a menu while their mission is redrawn', async () => {
    const { id, worker } = await api.start(['a.txt'], { title: 'Asking', tasks: ['Needless'] });
    await api.must('mission', { scope: ['docs'] }, worker);
    await editor.row(/^Grant Scope/).waitFor();
    await editor.expand(/^Tasks/);
    await editor.row('Needless').waitFor();
    await whileHostIsUnheard(editor.page, async (link) => {
      await api.must('mission', { missionId: id, taskAdd: 'Needed' });
      await link.holdFrom('0/2');
      await editor.clickOnRow('Needless', 'Drop Task');
      await editor.clickRow(/^Grant Scope/);
    });
    await editor.row(/Asking.*by hand.*0\/1/).waitFor();
    const { tasks, scope } = await api.mission(id);
    assert.deepEqual([tasks[0].status, scope], ['dropped', ['a.txt', 'docs']]);
    assert.equal(await editor.notification(/./).count(), 0);

    // A menu's choice asks for the mission only where two rows may have offered it.
    const chooseDuring = (change: () => Promise<unknown>, item: string) =>
      whileHostIsUnheard(editor.page, async (link) => {
        await change();
        await link.holdFrom('"label":"api"');
        await editor.contextMenu(editor.row('Asking'), item);
      });
    await chooseDuring(() => api.plan(['b.txt'], { title: 'Passing' }), 'Mark Complete…');
    await editor.asked('M2 Asking');
    await editor.asked('What was done');
    await editor.input.press('Escape');
    await editor.row('Passing').waitFor();

    await chooseDuring(() => api.abandon('M3'), 'Add Note…');
    await editor.asked('Add a note to which mission?');
    await editor.input.press('Escape');
    await editor.row('Passing').waitFor({ state: 'detached' });
  });

  it('takes every click while it is redrawn without pause', async () => {
    await editor.expand('Asking');
    await editor.expand(/^Tasks/);
    await editor.row('Needed').waitFor();
    let isClicking = true;
    const changing = (async () => {
      const tree = new Folder((await api.mission('M2')).worktree.path);
      for (let lines = 1; isClicking; lines++) {
        tree.commit({ 'a.txt': 'line\n'.repeat(lines) });
        await editor.row(new RegExp(`Asking.*\\+${lines} `)).waitFor();
      }
    })();
    try {
      for (let clicks = 0; clicks < 12; clicks++) {
        // Pressing and releasing are one event here, since a redraw between them replaces the button.
        await editor
          .row(/^Tasks/)
          .locator('[aria-label^="Add Task"]')
          .dispatchEvent('click');
        await editor.asked('What is the task?');
        await editor.input.press('Escape');
        await editor.quickInput.waitFor({ state: 'hidden' });
      }
    } finally {
      isClicking = false;
      await changing;
    }
    assert.equal(await editor.notification(/./).count(), 0);
  });

  it('keeps a note when the palette opens right after Enter', async () => {
    await editor.contextMenu(editor.row('In the api'), 'Add Note…');
    await editor.answer('What is the note?', ' ');
    await editor.asked('Type something');
    await whileHostIsUnheard(editor.page, async () => {
      await editor.input.fill('Mind the gap');
      await editor.input.press('Enter');
      await editor.openPalette();
    });
    await eventually('the note', async () => (await api.mission('M1')).notes.length > 0);
    assert.deepEqual((await api.mission('M1')).notes, ['Mind the gap']);
    await editor.asked('Type the name of a command');
    await editor.input.press('Escape');
  });

  it('leaves HTML and command links inert in rows, tooltips, lists, notifications and Problems', async () => {
    const bait = '<b>x</b> [go](command:workbench.action.quit) $(zap)';
    await api.abandon('M2');
    const { id, worker, tree } = await api.start(['new.txt'], { title: bait, context: bait, tasks: [bait] });
    await api.must('mission', { blocker: bait }, worker);
    const assertInert = async (place: Locator) => {
      assert.ok((await place.textContent()).replaceAll('\u200b', '').includes(bait));
      assert.equal(await place.locator('a[href*="quit"], [data-href], b, .codicon-zap').count(), 0);
    };
    const row = editor.row(new RegExp(`${id} .*Blocked`));
    await assertInert(row);
    const tooltip = editor.page.locator('.monaco-hover').filter({ hasText: 'command:' });
    await editor.hoverUntil(row.locator('.label-name'), tooltip);
    await assertInert(tooltip);
    await editor.command('Tower: Preflight');
    await assertInert(editor.choices.filter({ hasText: new RegExp(`^${id} `) }));
    await editor.pick(new RegExp(`^${id} `));
    await assertInert(editor.notification('Blocked'));
    await editor.clearNotifications();

    await api.must('mission', { missionId: id, status: 'active', clearBlockers: true, taskDone: 1 });
    tree.commit({ 'new.txt': 'new\n' });
    await api.complete({ worker });
    await api.must('finding', { type: 'bug', title: bait, summary: 'Off by one.', location: 'README.md:2' });
    const findings = [{ file: 'new.txt', line: 1, text: 'Who needs this?' }];
    await api.review(id, { status: 'p1', merge: 'hold', findings });
    await editor.command('View: Focus Problems (Errors, Warnings, Infos)');
    const problems = editor.page.locator('.markers-panel .monaco-list-row');
    const finding = problems.filter({ hasText: /<b>.*F1.*Ln 2/ });
    await assertInert(finding);
    await problems.filter({ hasText: 'Who needs this?' }).click();
    await editor.page.getByRole('tab', { name: 'new.txt' }).waitFor();
    await api.must('findings', { id: 'F1', status: 'fixed' });
    await finding.waitFor({ state: 'hidden' });
  });

  it("shows the inbox, and starts a mission from the Explorer's menu", async () => {
    for (const each of [api, web]) await each.must('inbox', { limit: 1000 });
    await api.must('send', { to: 'tower', subject: 'Look here', body: 'The whole story' });
    await api.must('send', { to: 'tower', subject: 'And here', body: '' });
    await editor.sideBar.getByText('Inbox (2)').click();
    await editor.clickRow('Look here');
    await editor.page
      .locator('.editor-instance')
      .getByText(/The\swhole\sstory/)
      .waitFor();
    await editor.sideBar.getByText('Inbox (1)').waitFor();
    await editor.row('And here').waitFor();
    await editor.command('Tower: Mark Inbox Read');
    await editor.sideBar.getByText('No unread messages.').waitFor();

    await editor.command('View: Show Explorer');
    // The Explorer shows its old rows first, then reuses their elements for other files.
    // This file was merged while it was hidden, so only the new rows have it.
    await editor.contextMenu(editor.row('web.txt'), 'New Mission for These Files…');
    await editor.answer('What should be different', 'Say more');
    await editor.choices.filter({ hasText: /Use This Scope.*1 file/ }).waitFor();
  });

  it("points from the extension's page to the manual, whose picture and links work", async () => {
    await editor.command('View: Close All Editors');
    await editor.command('Extensions: Show Installed Extensions');
    await editor.page.locator('.extension-list-item', { hasText: 'Tower & Scout' }).first().click();
    await editor.webview().getByText('Tower: Open Manual').waitFor();
    assert.equal(await editor.webview().locator('img, a:not(#scroll-to-top)').count(), 0);

    await editor.command('View: Close All Editors');
    await editor.command('Tower: Open Manual');
    const picture = editor.webview().getByRole('img', { name: 'The mission tree' });
    await eventually('the picture', () => picture.evaluate((image: HTMLImageElement) => image.naturalWidth));
    await editor.webview().getByRole('link', { name: 'Tutorial', exact: true }).click();
    await editor.webview().getByRole('heading', { name: 'Make a project' }).waitFor();
  });
});
