import type { Editor } from './editor';

/** The files of the diff in front. The editor parks those of earlier diffs off screen, their contents "visible". */
export function diffEntries({ page }: Editor) {
  return page.locator('.multiDiffEntry').filter({ visible: true });
}

function inDiff(editor: Editor, selector: string, hasText?: string | RegExp) {
  return diffEntries(editor).locator(selector).filter({ hasText, visible: true }).first();
}

export function diffLine(editor: Editor, text: string | RegExp, side = 'modified') {
  return inDiff(editor, `.editor.${side} .view-line`, text);
}

export function diffComment(editor: Editor, text: string) {
  return inDiff(editor, '.review-comment', text);
}

/** Types a review comment, after a click on the plus that shows in the gutter beside the line under the pointer. */
export async function startComment(editor: Editor, line: string | RegExp, words: string) {
  // Each file keeps the plus where the pointer last was.
  const plus = diffLine(editor, line)
    .locator('xpath=ancestor::*[contains(@class, "multiDiffEntry")]')
    .locator('.editor.modified .comment-range-glyph.line-hover');
  // The gutter offers nothing until the editor has asked the extension where comments may go.
  await editor.hoverUntil(diffLine(editor, line), plus);
  await plus.click();
  await inDiff(editor, '.comment-form .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText(words);
}

export async function commentOn(editor: Editor, line: string | RegExp, words: string) {
  await startComment(editor, line, words);
  await inDiff(editor, '.form-actions .monaco-button:not(.disabled)').click();
  await diffComment(editor, words).waitFor();
}
