import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { ROOT } from '../../scripts/toolchain/cache';
import { inert, oneLine } from '../../src/views/ui/plain-text';
import { hostileMarkdown } from '../support/hostile-markdown';

describe('outside text in the editor', () => {
  const pieces = fc.constantFrom(
    '[',
    ']',
    '(',
    ')',
    '$',
    '$(',
    '](',
    'command:x',
    'a',
    ' ',
    '\n',
    '\u0007',
    '\u001b[0m',
  );
  const texts = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(''));

  it('never forms a link, nor in a label an icon or a second line', () => {
    const isInert = (text: string) => !inert(text).includes('](') && !/\]\(|\$\(|\n/.test(oneLine(text));
    fc.assert(fc.property(texts, isInert), { seed: 1, numRuns: 2000 });
  });

  it('leaves no link in hostile Markdown for a notification, a prompt or a progress message to find', () => {
    // These know only links of this one form. Tooltips, comments and Problems get strings, which are never Markdown.
    for (const text of [inert(hostileMarkdown()), oneLine(hostileMarkdown())]) {
      assert.doesNotMatch(text, /\]\(/);
    }
  });

  it('is never handed to the editor as Markdown, nor set as HTML in a page', () => {
    for (const folder of ['src', 'webview']) {
      const files = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' });
      for (const file of files.filter((name) => /\.tsx?$/.test(name))) {
        const source = readFileSync(join(ROOT, folder, file), 'utf8');
        assert.doesNotMatch(source, /MarkdownString|enableCommandUris|innerHTML|insertAdjacentHTML/i, file);
      }
    }
  });

  it('reads as it was written', () => {
    assert.equal(oneLine(' [a](b)\n$(c) 中文 ').replaceAll('\u200b', ''), '[a](b) $(c) 中文');
  });
});
