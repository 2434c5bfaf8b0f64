import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { assertInertMarkdown, hostileMarkdown } from '../support/hostile-markdown';
import { TowerFixture } from '../support/tower';
import { BareWindow } from './support/bare-window';

describe('the comparison page', () => {
  let fixture: TowerFixture;
  let window: BareWindow;
  let page: Page;

  const row = (name: string) =>
    page.getByRole('row').filter({ has: page.getByRole('rowheader', { name, exact: true }) });
  const cells = (name: string) => row(name).locator('> td').allInnerTexts();
  const button = (id: string, name: string) =>
    page.getByRole('group', { name: id }).getByRole('button', { name });

  before(async () => {
    fixture = await TowerFixture.create(undefined, { 'checks.commands': ['! grep slow sort.js'] });
    await fixture.plan(['sort.js'], { title: 'Sort <b>fast</b>', attempts: 3 });
    for (const [id, content] of [
      ['M1', 'slow\n'],
      ['M2', 'quick\nsort\n'],
    ]) {
      const { tree, worker } = await fixture.spawn(id);
      tree.commit({ 'sort.js': content });
      await fixture.must(
        'complete',
        { report: id === 'M1' ? hostileMarkdown() : 'It is **quick**.' },
        worker,
      );
      await fixture.call('check', { missionId: id });
    }
    await fixture.review('M2');
    window = await BareWindow.open({ folder: fixture.repo.path, runtimes: () => ({}) });
    await window.run('tower.compare', { checkout: fixture.repo.path, missionId: 'M2' });
    page = await window.page('tower.comparison');
  });
  after(() => window?.close());

  it('sets every attempt side by side, with its report inert', async () => {
    await page.getByRole('heading', { name: 'Sort <b>fast</b>', level: 1 }).waitFor();
    assert.deepEqual(await cells('Gates'), ['Checks failed', 'All pass', 'Not completed yet']);
    assert.deepEqual(
      (await cells('Checks')).map((text) => text.split('\n')[0]),
      ['Checks failed', 'Checks pass', 'Checks have not run'],
    );
    assert.deepEqual(await cells('Review'), ['–', 'Reviewed and clean', '–']);
    assert.deepEqual(await cells('Changes'), ['1 file · +1 −0', '1 file · +2 −0', '–']);
    await assertInertMarkdown(row('Report').locator('> td').first());
    await window.assertAccessible('tower.comparison');
  });

  it('chooses one, and offers to land it and to bring the others back', async () => {
    await button('M2', 'Choose This Attempt').click();
    await button('M1', 'Bring M1 Back').waitFor();
    await button('M2', 'Merge').waitFor();
    assert.equal((await fixture.mission('M3')).status, 'abandoned');
  });
});
