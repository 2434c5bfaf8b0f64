import type { Editor } from '../support/editor';

export function diffLine({ page }: Editor, text: string | RegExp, side = 'modified') {
  return page.locator(`.editor.${side} .view-line`).filter({ hasText: text, visible: true }).first();
}

/** Adds a review comment with the plus that shows in the gutter beside the line under the pointer. */
export async function commentOn(editor: Editor, line: string | RegExp, words: string) {
  // The editor keeps hidden parts of earlier diffs, and at times draws a thread twice.
  const shown = (selector: string, hasText?: string) =>
    editor.page.locator(selector).filter({ hasText, visible: true }).first();
  const plus = shown('.editor.modified .comment-range-glyph.line-hover');
  // The gutter offers nothing until the editor has asked the extension where comments may go.
  await editor.hoverUntil(diffLine(editor, line), plus);
  await plus.click();
  await shown('.review-widget .comment-form .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText(words);
  await shown('.review-widget .form-actions .monaco-button:not(.disabled)').click();
  await shown('.review-widget .review-comment', words).waitFor();
}
