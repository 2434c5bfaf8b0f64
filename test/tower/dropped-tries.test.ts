import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LastWords } from '../../src/tower/crew/passages';

describe("an agent's last words", () => {
  const piece = fc.record({
    type: fc.constantFrom('text' as const, 'reasoning' as const),
    text: fc.string({ minLength: 1, unit: 'grapheme' }),
  });
  const request = fc.record({ pieces: fc.array(piece, { maxLength: 4 }), fails: fc.boolean() });

  it('are the text of the requests that did not fail, also where nothing stands between requests', () => {
    const property = fc.property(fc.array(request), (requests) => {
      const words = new LastWords();
      for (const { pieces, fails } of requests) {
        for (const event of pieces) words.take(event);
        const droppedChars = pieces.map(({ text }) => text).join('').length;
        if (fails) words.take({ type: 'retry', reason: 'Busy.', droppedChars });
      }
      const kept = requests.flatMap(({ pieces, fails }) => (fails ? [] : pieces));
      const said = kept.map(({ type, text }) => (type === 'text' ? text : '')).join('');
      assert.equal(words.text, said.trim());
    });
    fc.assert(property, { seed: 17 });
  });
});
