import assert from 'node:assert/strict';
import * as z from 'zod';
import { unfinished } from '../../src/views/ui/unfinished';

describe('unfinished answers', () => {
  let stored: unknown;
  const reload = () =>
    unfinished.storeIn({
      keys: () => [],
      get: () => stored,
      update: async (_key, value) => void (stored = JSON.parse(JSON.stringify(value))),
    });
  const textOf = (...topic: string[]) => unfinished.get(topic, z.string());

  beforeEach(() => {
    stored = undefined;
    reload();
  });

  it('outlast a reload, until their topic or one above it is forgotten', () => {
    unfinished.keep(['note', 'M1'], 'one');
    unfinished.keep(['note', 'M10'], 'ten');
    unfinished.keep(['note', 'M1', 'more'], 'more');
    reload();
    assert.deepEqual([textOf('note', 'M1'), textOf('note')], ['one', undefined]);
    unfinished.forget(['note', 'M1']);
    reload();
    assert.deepEqual(
      [textOf('note', 'M1'), textOf('note', 'M1', 'more'), textOf('note', 'M10')],
      [undefined, undefined, 'ten'],
    );
  });

  it('are the latest 100, beside those that are pinned', () => {
    unfinished.keep(['proposal'], 'paid for', { isPinned: true });
    reload();
    for (let number = 0; number <= 100; number++) unfinished.keep(['note', `M${number}`], 'typed');
    reload();
    assert.deepEqual(
      [textOf('proposal'), textOf('note', 'M0'), textOf('note', 'M1')],
      ['paid for', undefined, 'typed'],
    );
  });

  it('count as none where they were stored in another shape', () => {
    for (stored of ['torn', [{ topic: ['note'], value: 7 }]]) {
      reload();
      assert.equal(textOf('note'), undefined);
    }
  });
});
