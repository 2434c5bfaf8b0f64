import assert from 'node:assert/strict';
import { Harness, NEW, OLD, until } from './harness';

async function fading(settings = {}) {
  const h = await Harness.running(settings);
  h.think(h.id, OLD);
  return Object.assign(h, { D: h.clock.now() + 3200 });
}

describe('the fade and holds', () => {
  it('sets one deadline, and commits 250 ms after it', async () => {
    const h = await fading();
    await h.clock.advance(1000);
    h.think(h.id, OLD + NEW);
    await h.clock.advance(2449);
    assert.deepEqual([h.card(h.id).status, h.card(h.id).discardAt], ['pending-discard', h.D]);
    assert.equal(h.runtime.count('cancel'), 0);
    await h.clock.advance(1);
    assert.deepEqual(
      [h.card(h.id).status, h.runtime.count('cancel'), h.state.discarded],
      ['discarded', 1, 1],
    );
  });

  it('does not move the deadline at the final evaluation', async () => {
    const h = await fading();
    await h.clock.advance(1000);
    await h.finish(h.id);
    assert.deepEqual([h.card(h.id).discardAt, h.card(h.id).reason], [h.D, 'decisive']);
  });

  for (const [entered, arrives, reason] of [
    [0, 0, null],
    [0, 249, null],
    [1, 1, 'too-late'],
    [0, 250, 'too-late'],
    [-3000, 250, 'too-late'],
  ] as const) {
    it(`answers ${reason ?? 'yes'} to a pointer at D + ${entered} whose claim comes at D + ${arrives}`, async () => {
      const h = await fading();
      await h.clock.advance(3200 + arrives);
      const review = await h.claim(h.id, 'a', { enteredAt: h.D + entered, observedDiscardAt: h.D });
      assert.deepEqual(review, { action: 'hold', id: h.id, lease: 'a', accepted: !reason, reason });
      await h.clock.advance(5000);
      assert.equal(h.card(h.id).status, reason ? 'discarded' : 'pending-discard');
    });
  }

  it('refuses a claim at D + 250 also when the timer runs late', async () => {
    const h = await fading();
    h.clock.now = () => h.D + 250;
    assert.equal((await h.claim(h.id, 'a', { enteredAt: h.D })).reason, 'too-late');
  });

  it('rejects an observed deadline that is not the deadline', async () => {
    const h = await fading();
    assert.equal((await h.claim(h.id, 'a', { observedDiscardAt: h.D - 1 })).reason, 'stale-deadline');
    assert.equal((await h.claim(h.id, 'a')).reason, 'lease-closed');
    assert.equal(h.card(h.id).discardAt, h.D);
  });

  it('saves the remainder, and resumes it at the last release', async () => {
    const h = await fading();
    await h.clock.advance(1300);
    await h.claim(h.id, 'a', { enteredAt: h.D - 2000 });
    await h.claim(h.id, 'b', { observedDiscardAt: h.D });
    await h.clock.advance(9000);
    await h.act('release', { id: h.id, lease: 'a' });
    assert.deepEqual([h.card(h.id).held, h.card(h.id).discardAt], [true, null]);
    await h.act('release', { id: h.id, lease: 'b' });
    assert.deepEqual([h.card(h.id).held, h.card(h.id).discardAt], [false, h.clock.now() + 2000]);
    await h.clock.advance(2250);
    assert.equal(h.card(h.id).status, 'discarded');
  });

  it('gives no time back to a claim that says it entered long ago', async () => {
    const h = await fading();
    await h.clock.advance(1000);
    await h.claim(h.id, 'a');
    await h.act('release', { id: h.id, lease: 'a' });
    await h.claim(h.id, 'b', { enteredAt: 0 });
    await h.act('release', { id: h.id, lease: 'b' });
    assert.equal(h.card(h.id).discardAt, h.D);
  });

  it('keeps the whole grace for a card that was held before its verdict', async () => {
    const h = await Harness.running();
    await h.claim(h.id);
    h.think(h.id, OLD);
    await h.clock.advance(9000);
    await h.act('release', { id: h.id, lease: 'a' });
    assert.equal(h.card(h.id).discardAt, h.clock.now() + 3200);
  });

  for (const ended of [false, true]) {
    it(`never revives a lease whose release overtook its claim${ended ? ', after the turn' : ''}`, async () => {
      const h = await fading();
      if (ended) await h.finish(h.id);
      await h.act('release', { id: h.id, lease: 'a' });
      assert.equal((await h.claim(h.id, 'a')).reason, 'lease-closed');
      assert.deepEqual([h.card(h.id).held, h.card(h.id).discardAt], [false, h.D]);
      assert.equal((await h.claim(h.id, 'b')).accepted, true);
    });
  }

  it('renews a lease on a heartbeat, but not on a late one or one without a claim', async () => {
    const h = await fading();
    const beat = async (lease) => (await h.act('hold', { id: h.id, lease, mode: 'heartbeat' })).review;
    assert.equal((await beat('b')).reason, 'lease-closed');
    await h.claim(h.id);
    await h.clock.advance(29_999);
    assert.equal((await beat('a')).accepted, true);
    await h.clock.advance(30_000);
    assert.equal((await beat('a')).reason, 'lease-closed');
    assert.equal((await h.claim(h.id)).reason, 'lease-closed');
    assert.deepEqual([h.card(h.id).held, h.card(h.id).discardAt], [false, h.clock.now() + 3200]);
  });

  it('holds, releases, keeps and stops while the queue is blocked', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 2 });
    const [done, id] = h.ids;
    await h.finish(done);
    const proceed = h.runtime.stall('delete');
    const clearing = h.act('clear');
    await until('the deletion', () => h.runtime.count('delete'));
    h.think(id, OLD);

    // Nothing but promise callbacks may run before the answer: no disk, no timer.
    const nextTask = () => new Promise((resolve) => setImmediate(resolve, 'waited'));
    assert.equal(await Promise.race([h.claim(id).then(({ accepted }) => accepted), nextTask()]), true);
    const release = h.act('release', { id, lease: 'a' }).then(({ review }) => review.accepted);
    assert.equal(await Promise.race([release, nextTask()]), true);
    await h.act('protect', { id });
    await h.act('force-stop');
    await h.clock.advance(0);
    assert.equal(h.card(id).status, 'pinned');
    proceed();
    await clearing;
  });

  it('resets the grace at a Keep', async () => {
    const h = await fading();
    await h.clock.advance(3000);
    await h.act('protect', { id: h.id });
    await h.clock.advance(9000);
    assert.deepEqual([h.card(h.id).status, h.card(h.id).verdict], ['kept-streaming', 'old']);
    await h.act('unprotect', { id: h.id });
    assert.equal(h.card(h.id).discardAt, h.clock.now() + 3200);
  });

  it('does not let a hold survive a cleanup', async () => {
    const h = await fading();
    await h.claim(h.id);
    await h.finish(h.id);
    await h.act('clear');
    assert.equal(h.runtime.logs.size, 0);
    assert.equal((await h.claim(h.id)).reason, 'unknown-probe');
  });
});
