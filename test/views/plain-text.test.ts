import assert from 'node:assert/strict';
import fc from 'fast-check';
import { inert, oneLine } from '../../src/views/ui/plain-text';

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

  it('reads as it was written', () => {
    assert.equal(oneLine(' [a](b)\n$(c) 中文 ').replaceAll('\u200b', ''), '[a](b) $(c) 中文');
  });
});
