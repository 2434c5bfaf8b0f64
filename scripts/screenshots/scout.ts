import type { Locator } from 'playwright-core';
import type { Editor } from '../../test/support/editor';

/** Runs the demo's round of probes in the real console. Every figure in the pictures is what Scout computed. */
export async function photographScout(
  editor: Editor,
  save: (name: string, part?: Locator) => Promise<void>,
  locale?: 'zh-cn',
): Promise<void> {
  await editor.command(locale ? 'Scout: 打开控制台' : 'Scout: Open Console');
  const page = editor.webview();
  await page.locator('.footer vscode-button').first().click();

  // The round ends on an old-style probe, which the pointer holds while everything else settles.
  await page.locator('.card').nth(6).waitFor();
  await page.locator('.card').nth(6).locator('.probe-name').focus();
  await page.locator('.card').nth(6).hover();
  await page.locator('.card[data-held=true][data-status=pending-discard]').waitFor();
  await page.locator('.card[data-status=kept]').nth(1).waitFor();
  await page.locator('.card[data-status=discarded]').nth(3).waitFor();
  await save('scout-console');

  await page.locator('.card[data-status=kept] .probe-name').last().click();
  await page.locator('.entry.text').waitFor();
  await save('scout-conversation');
}
