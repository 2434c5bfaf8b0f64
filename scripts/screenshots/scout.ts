import type { Locator } from 'playwright-core';
import { BASELINE_PROBES } from '../../src/scout/goals/recording';
import type { Editor } from '../../test/support/editor';

/** Tall enough for the whole round. */
const WINDOW = { width: 1280, height: 930 };

/** Runs the demo in the real console: by phrases, and then against a baseline. Every figure in the pictures is what Scout computed. */
export async function photographScout(
  editor: Editor,
  save: (name: string, part?: Locator) => Promise<void>,
  locale?: 'zh-cn',
): Promise<void> {
  const usualWindow = editor.page.viewportSize();
  await editor.page.setViewportSize(WINDOW);
  await editor.command(locale ? 'Scout: 打开控制台' : 'Scout: Open Console');
  if (await editor.sideBar.isVisible()) {
    await editor.page.locator('.activitybar .action-item.checked').click();
  }
  const page = editor.webview();
  await page.locator('.footer vscode-button').first().click();

  // The round ends on an old-style probe, which the pointer holds while everything else settles.
  await page.locator('.card').nth(6).waitFor();
  await page.locator('.card').nth(6).locator('.probe-name').focus();
  await page.locator('.card').nth(6).hover();
  await page.locator('.card[data-held=true][data-status=pending-discard]').waitFor();
  await page.locator('.card[data-status=kept]').nth(1).waitFor();
  await page.locator('.card[data-status=discarded]').nth(3).waitFor();
  await page.locator('.figures dd').nth(1).getByText('1', { exact: true }).waitFor();
  await save('scout-phrases');

  await page.locator('.footer vscode-button').nth(2).click();
  await page.locator('.record vscode-button').click();
  await page
    .locator('.card[data-status=recorded]')
    .nth(BASELINE_PROBES - 1)
    .waitFor();
  await page.locator('.footer .cost').waitFor();
  await save('scout-recorded');

  await page.locator('.footer vscode-button').nth(2).click();
  await page.locator('.card[data-status=recorded]').first().waitFor({ state: 'detached' });
  // For a moment after a run, a click on Start is taken as one that was meant for Pause.
  await editor.page.waitForTimeout(1000);
  await page.locator('.footer vscode-button').first().click();
  await page.locator('.conclusions p').nth(1).waitFor();
  await page.locator('.figures dd').nth(1).getByText('0', { exact: true }).waitFor();
  await save('scout-console');

  await page.locator('.card[data-status=kept] .probe-name').last().click();
  await page.locator('.entry.text').waitFor();
  await save('scout-conversation');
  await editor.page.setViewportSize(usualWindow ?? WINDOW);
}
