import assert from 'node:assert/strict';
import fc from 'fast-check';
import { counterDrift } from '../../webview/scout/anchoring';
import { Holds } from '../../webview/scout/holds';
import { parseNumber } from '../../webview/scout/numbers';
import { FakeClock } from '../support/fake-clock';
import { Harness, OLD } from './harness';

/** The client, with a host that answers only when a test tells it to. */
function client() {
  const clock = new FakeClock();
  const sent = [];
  const send = (action) => new Promise((resolve, reject) => sent.push({ action, resolve, reject }));
  const holds = new Holds({ send, clock, onChange() {} });
  return {
    clock,
    holds,
    sent,
    kinds: () => sent.map(({ action }) => action.mode ?? action.action).join(),
    async answer(index: number, changes = {}) {
      const { action, id, lease } = sent[index].action;
      sent[index].resolve({ review: { action, id, lease, accepted: true, reason: null, ...changes } });
      await clock.advance(0);
    },
  };
}

describe("the console's holds", () => {
  it('beats every 10 s, but only after the claim is acknowledged', async () => {
    const { clock, holds, kinds, answer, sent } = client();
    holds.enter('pointer', 'p', null);
    holds.enter('pointer', 'p', null);
    await clock.advance(1199);
    await answer(0);
    await clock.advance(9999);
    assert.deepEqual([kinds(), holds.anchor], ['claim', 'p']);
    await clock.advance(1);
    await answer(1);
    await clock.advance(10_000);
    holds.leave('pointer', 'p');
    await answer(2);
    await clock.advance(60_000);
    assert.equal(kinds(), 'claim,heartbeat,heartbeat,release');
    assert.equal(new Set(sent.map(({ action }) => action.lease)).size, 1);
  });

  const closings: Record<string, (c: ReturnType<typeof client>) => unknown> = {
    'a rejection': (c) => c.answer(0, { accepted: false }),
    'the acknowledgement of another lease': (c) => c.answer(0, { lease: 'other' }),
    'the acknowledgement of another card': (c) => c.answer(0, { id: 'other' }),
    'the acknowledgement of a release': (c) => c.answer(0, { action: 'release' }),
    'an answer without a review': (c) => c.sent[0].resolve(null),
    'a failure to send': (c) => c.sent[0].reject(new Error('gone')),
    '1.2 s of silence': (c) => c.clock.advance(1200),
  };
  for (const [what, close] of Object.entries(closings)) {
    it(`closes a lease for good on ${what}`, async () => {
      const c = client();
      c.holds.enter('pointer', 'p', null);
      await close(c);
      await c.clock.advance(0);
      assert.deepEqual([c.kinds(), c.holds.anchor], ['claim,release', undefined]);
      await c.answer(0);
      await c.clock.advance(60_000);
      assert.deepEqual([c.kinds(), c.holds.anchor], ['claim,release', undefined]);
    });
  }

  it('does not let a late answer to an old lease close a new one', async () => {
    const { holds, answer, kinds } = client();
    holds.enter('pointer', 'p', null);
    holds.leave('pointer', 'p');
    holds.enter('pointer', 'p', null);
    await answer(0, { accepted: false });
    assert.deepEqual([kinds(), holds.anchor], ['claim,release,claim', 'p']);
  });

  it('holds by pointer and by focus apart, and anchors the pointer first', () => {
    const { holds } = client();
    holds.enter('focus', 'f', null);
    holds.enter('pointer', 'p', null);
    assert.equal(holds.anchor, 'p');
    holds.leave('pointer', 'p');
    assert.equal(holds.anchor, 'f');
  });

  for (const skew of [3_600_000, -3_600_000]) {
    it(`rescues a probe at the deadline with a clock that is ${skew} ms off`, async () => {
      const h = await Harness.running();
      const clock = { now: () => h.clock.now() + skew, after: h.clock.after.bind(h.clock) };
      const holds = new Holds({ send: (action) => h.scout.dispatch(action), clock, onChange() {} });
      h.think(h.id, OLD);
      holds.synchronise(h.state.now);
      await h.clock.advance(3199);
      holds.enter('pointer', h.id, h.card(h.id).discardAt);
      await h.clock.advance(100_000);
      holds.leave('pointer', h.id);
      assert.equal(h.card(h.id).discardAt, h.clock.now() + 1);
    });
  }
});

describe('anchoring', () => {
  const sizes = { content: 1000, viewport: 400 };
  const at = (scrollTop: number, padTop = 0, padBottom = 0) => ({ scrollTop, padTop, padBottom });

  it('scrolls where it can, and adds space only where it cannot', () => {
    assert.deepEqual(counterDrift(at(100), -60, sizes), at(40));
    assert.deepEqual(counterDrift(at(100), -160, sizes), at(0, 60));
    assert.deepEqual(counterDrift(at(0, 60), 80, sizes), at(20));
    assert.deepEqual(counterDrift(at(590), 30, sizes), at(620, 0, 20));
    assert.deepEqual(counterDrift(at(0), 30, { content: 100, viewport: 400 }), at(30, 0, 330));
  });

  it('always puts the card back, at a position that the list can scroll to', () => {
    const px = fc.nat(2000);
    fc.assert(
      fc.property(
        px,
        px,
        fc.integer({ min: -2000, max: 2000 }),
        px,
        px,
        (top, pad, drift, content, viewport) => {
          const next = counterDrift(at(top, pad), drift, { content, viewport });
          assert.equal(next.padTop - next.scrollTop + drift, pad - top);
          assert.ok(next.scrollTop <= Math.max(0, next.padTop + content + next.padBottom - viewport));
          assert.ok(Math.min(next.scrollTop, next.padTop, next.padBottom) >= 0);
        },
      ),
      { seed: 4 },
    );
  });
});

describe('a typed number', () => {
  it('is read as any country groups it', () => {
    const locales = fc.constantFrom('en', 'de', 'fr', 'de-CH', 'zh', 'ru', 'zh-u-nu-fullwide');
    fc.assert(
      fc.property(fc.nat(1e10), locales, (count, locale) => {
        assert.equal(parseNumber(` ${count.toLocaleString(locale)}`, true), count);
      }),
      { seed: 17 },
    );
  });

  it('takes a comma for a point where it need not be whole', () => {
    assert.deepEqual(
      ['0,35', '0,350', '1.500', '.5'].map((text) => parseNumber(text, false)),
      [0.35, 0.35, 1.5, 0.5],
    );
  });

  it('is never guessed', () => {
    assert.equal(parseNumber('1,000', false), undefined);
    for (const text of ['many', '10,00,0', '10,0000', '1,000.000', '0x10', '5 5', '-']) {
      assert.equal(parseNumber(text, true), undefined, text);
    }
  });
});
