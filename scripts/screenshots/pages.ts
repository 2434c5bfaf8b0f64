import type { Locator } from 'playwright-core';
import { commentOn } from '../../test/support/editor-diff';
import type { Editor } from '../../test/support/editor';

export type Save = (name: string, part?: Locator) => Promise<void>;

const WORDS = {
  en: {
    board: 'Tower: Open Board',
    changes: 'Show Changes',
    comment: 'Refuse a temperature below absolute zero.',
  },
  'zh-cn': { board: 'Tower: 打开看板', changes: '显示更改', comment: '请拒绝低于绝对零度的温度。' },
};

/** The demo's board, the page of M2 while its worker runs, and a review of M1. */
export async function photographPages(editor: Editor, save: Save, locale?: 'zh-cn') {
  const words = WORDS[locale ?? 'en'];
  const page = editor.webview();
  await withoutSideBar(editor, async () => {
    await editor.command(words.board);
    await page.locator('.card').first().waitFor();
    await save('board');

    await page.locator('.card', { hasText: /^M2 / }).click();
    await page.locator('.entry.call').first().waitFor();
    await save('mission-page');

    await editor.onMission(words.changes, 'M1');
    await commentOn(editor, /export/, words.comment);
    await save('review');
  });
}

/** The board of whatever repository is open, and the page of its first mission if it has one. */
export async function photographBoard(editor: Editor, save: Save, suffix: string, locale?: 'zh-cn') {
  const page = editor.webview();
  const card = page.locator('.card').first();
  await editor.command(WORDS[locale ?? 'en'].board);
  await card.or(page.locator('.empty')).waitFor();
  await save(`board-${suffix}`);
  if (await card.isVisible()) {
    await card.click();
    await page.locator('.mission h1').waitFor();
    await save(`mission-page-${suffix}`);
  }
  await editor.command('View: Close All Editors');
}

export async function withoutSideBar(editor: Editor, photograph: () => Promise<void>) {
  await editor.showTower();
  await editor.page.locator('.activitybar .action-item.checked').click();
  await photograph();
  await editor.showTower();
}
