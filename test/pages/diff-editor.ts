import type { Editor } from '../support/editor';
import { eventually } from '../support/scratch';

export function diffLine({ page }: Editor, text: string | RegExp, side = 'modified') {
  return page.locator(`.editor.${side} .view-line`).filter({ hasText: text, visible: true }).first();
}

/** Adds a review comment with the plus that shows in the gutter beside the line under the pointer. */
export async function commentOn(editor: Editor, line: string | RegExp, words: string) {
  const { page } = editor;
  const plus = page.locator('.editor.modified .comment-range-glyph.line-hover').filter({ visible: true });
  // The gutter offers nothing until the editor has asked the extension where comments may go.
  await eventually('the plus in the gutter', async () => {
    await diffLine(editor, line).hover({ position: { x: 20, y: 5 } });
    await diffLine(editor, line).hover({ position: { x: 9, y: 5 } });
    return plus.isVisible();
  });
  await plus.click();
  await page.locator('.review-widget .comment-form .monaco-editor.focused').waitFor();
  await page.keyboard.insertText(words);
  await page.locator('.review-widget .form-actions .monaco-button:not(.disabled)').first().click();
  await page.locator('.review-widget .review-comment').getByText(words).waitFor();
}
