import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Harness, NEW, OLD, pick } from './harness';

const retry = (h: Harness, id: string, reason = 'The stream ended early.') =>
  h.runtime.emit(id, { type: 'retry', reason });

const entriesOf = async (h: Harness, id: string) =>
  (await h.act('conversation', { id })).conversation.entries.map(
    ({ kind, passages, dropped, cutOff }) =>
      `${kind}${dropped ? ' dropped' : ''}${cutOff ? ' cut' : ''}: ${passages.map(({ text }) => text).join('')}`,
  );

describe('a probe that DSH retries', () => {
  it('is judged by its last try, and shows the dropped one, also after a restart', async () => {
    const h = await Harness.running({ prompt: 'Why?' });
    h.think(h.id, 'Hmm, so th');
    retry(h, h.id);
    assert.deepEqual(pick(h.card(h.id), 'retrying', 'preview', 'score'), [
      'The stream ended early.',
      '',
      null,
    ]);
    await h.finish(h.id, "I'll work it out");
    await h.scout.dispose();
    for (const window of [h, await h.anotherWindow()]) {
      const card = window.card(h.id);
      assert.deepEqual(pick(card, 'status', 'retries', 'retrying', 'preview'), [
        'kept',
        1,
        null,
        "I'll work it out",
      ]);
      assert.deepEqual(await entriesOf(window, h.id), [
        'prompt: Why?',
        'reasoning dropped: Hmm, so th',
        "reasoning: I'll work it out",
      ]);
    }
  });

  it('ends as its last try alone would, whatever the earlier ones said', async () => {
    const piece = fc.constantFrom(OLD, NEW, 'I am\nI am\n', 'we\nwe\n', 'so th', '<signature>', '\n');
    const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
    const h = await Harness.create({ concurrency: 2, maxProbes: 2 });
    await fc.assert(
      fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 2 }), text, async (dropped, last) => {
        await h.act('start');
        const ids = await h.streaming();
        for (const earlier of dropped) {
          h.think(ids[0], earlier);
          retry(h, ids[0]);
        }
        for (const id of ids) await h.finish(id, last);
        const [retried, plain] = ids.map((id) =>
          pick(
            h.card(id),
            'status',
            'verdict',
            'reason',
            'score',
            'hits',
            'preview',
            'protected',
            'discardAt',
          ),
        );
        assert.deepEqual(retried, plain);
      }),
      { seed: 17, numRuns: 30 },
    );
  });

  it('counts as a former catch where no later try comes to a verdict', async () => {
    const h = await Harness.running();
    h.think(h.id, NEW);
    retry(h, h.id);
    await h.finish(h.id, '', 'error');
    await h.scout.dispose();
    assert.deepEqual([h.card(h.id).formerlyKept, h.manifest.formerlyKept], [true, [h.id]]);
  });

  it('keeps its try where the retry comes after a stop', async () => {
    const h = await Harness.running();
    h.think(h.id, NEW);
    h.runtime.stall('cancel');
    await h.act('force-stop');
    retry(h, h.id);
    assert.deepEqual(pick(h.card(h.id), 'verdict', 'preview'), ['rollout', NEW]);
  });

  it('leaves the verdict alone where it is a follow-up that is retried', async () => {
    const h = await Harness.running();
    await h.finish(h.id, NEW);
    await h.act('follow-up', { id: h.id, text: 'More' });
    await h.streaming();
    h.think(h.id, 'Half');
    retry(h, h.id);
    await h.finish(h.id, 'Whole');
    assert.deepEqual(pick(h.card(h.id), 'status', 'preview'), ['kept', NEW]);
    assert.deepEqual((await entriesOf(h, h.id)).slice(-2), ['reasoning dropped: Half', 'reasoning: Whole']);
  });
});

describe('a catch that did not end well', () => {
  const endings: Record<string, (h: Harness & { id: string }) => unknown> = {
    'a force stop': (h) => h.act('force-stop'),
    'a failure': (h) => h.finish(h.id, '', 'error'),
    "the model's output limit": (h) =>
      h.runtime.emit(h.id, { type: 'turn-end', outcome: 'error', isCutOff: true }),
    'the close of its window': (h) => h.scout.dispose(),
  };
  for (const [what, end] of Object.entries(endings)) {
    it(`shows as cut off after ${what}, also after a restart`, async () => {
      const h = await Harness.running();
      h.think(h.id, NEW);
      assert.equal(h.card(h.id).cutOff, false);
      await end(h);
      await h.scout.dispose();
      for (const window of [h, await h.anotherWindow()]) {
        assert.deepEqual(pick(window.card(h.id), 'protected', 'cutOff'), [true, true]);
        assert.equal((await entriesOf(window, h.id)).at(-1), `reasoning cut: ${NEW}`);
      }
    });
  }

  it('is stored as cut off until it ends, which is what a crash leaves', async () => {
    const h = await Harness.running();
    h.think(h.id, NEW);
    await h.act('protect', { id: h.id });
    const stored = () =>
      JSON.parse(readFileSync(join(h.settings.folder, '.rollout-catches', `${h.id}.json`), 'utf8'));
    assert.equal(stored().cutOff, true);
    await h.finish(h.id);
    await h.scout.dispose();
    assert.deepEqual([stored().cutOff, h.card(h.id).cutOff], [undefined, false]);
  });

  it('is still a finished catch after a failed follow-up, whose text it gives back', async () => {
    const h = await Harness.running();
    await h.finish(h.id, NEW);
    await h.act('follow-up', { id: h.id, text: 'More' });
    await h.streaming();
    await h.finish(h.id, '', 'error');
    assert.deepEqual(pick(h.card(h.id), 'status', 'error', 'cutOff', 'failedFollowUp'), [
      ...['kept', null, false],
      { text: 'More', error: 'Quota used.', needsSetUp: false },
    ]);
    await h.act('follow-up', { id: h.id, text: 'More' });
    assert.equal(h.card(h.id).failedFollowUp, null);
  });
});
