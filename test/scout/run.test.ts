import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { SPENT_CARDS } from '../../src/scout/cards';
import { NOTICES } from '../../src/scout/messages';
import { scratchFolder } from '../support/scratch';
import { Harness, NEW, OLD, until, pick } from './harness';

describe('a run', () => {
  it('starts nothing and writes nothing until asked', async () => {
    const h = await Harness.create();
    assert.equal(h.state.running, false);
    await h.clock.advance(60_000);
    assert.deepEqual([h.runtime.calls, readdirSync(h.settings.folder)], [[], []]);
  });

  it('keeps its places full, and pauses at the cap without cutting a fade short', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 3 });
    assert.deepEqual(pick(h.state, 'running', 'launched', 'active'), [true, 2, 2]);
    h.think(h.ids[1], OLD);
    await h.finish(h.id, NEW);
    await h.streaming();
    assert.deepEqual(pick(h.state, 'running', 'pausedBy', 'launched', 'active'), [false, 'cap', 3, 2]);
    assert.equal(h.card(h.ids[1]).status, 'pending-discard');
    assert.match((await h.refused('resume')).error, /cap/);
  });

  it('records an id as owned before its conversation is created', async () => {
    const h = await Harness.create();
    let owned;
    h.runtime.onStep = (step, id) => step === 'open' && (owned = h.manifest.owned.includes(id));
    await h.act('start');
    const [id] = await h.streaming();
    assert.equal(owned, true);
    const { request } = h.runtime.opened.get(id);
    assert.deepEqual(pick(request, 'access', 'model', 'reasoningEffort'), ['none', 'pro', 'high']);
  });

  it('keeps, titles and releases a catch, which then answers a follow-up', async () => {
    const h = await Harness.running();
    h.think(h.id, `<signature>x</signature>\n${NEW}`);
    assert.deepEqual(pick(h.card(h.id), 'status', 'preview', 'score'), ['kept-streaming', NEW, 1]);
    assert.match((await h.refused('follow-up', { id: h.id, text: 'More' })).error, /still answering/);
    await h.finish(h.id);
    assert.deepEqual([h.card(h.id).status, h.runtime.opened.size], ['kept', 0]);
    assert.equal(h.runtime.logs.get(h.id).title, 'Scout catch 1');

    await h.act('follow-up', { id: h.id, text: 'More' });
    await h.streaming();
    await h.finish(h.id, OLD);
    assert.deepEqual(pick(h.card(h.id), 'status', 'verdict'), ['kept', 'rollout']);
    const { conversation } = await h.act('conversation', { id: h.id });
    assert.deepEqual(
      conversation.entries.map(({ kind }) => kind),
      ['prompt', 'reasoning', 'prompt', 'reasoning'],
    );
  });

  it("withdraws an automatic Keep when the verdict turns, but never the user's", async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 2 });
    for (const id of h.ids) h.think(id, NEW);
    await h.act('protect', { id: h.ids[1] });
    for (const id of h.ids) h.think(id, OLD);
    assert.deepEqual(
      h.state.attempts.map(({ status, verdict }) => `${status} ${verdict}`),
      ['pending-discard old', 'kept-streaming old'],
    );
    await h.scout.dispose();
    assert.deepEqual(h.manifest.protected, [h.ids[1]]);
  });

  it('calls an undecided end old, and a stop, a failure or silence unknown', async () => {
    const h = await Harness.running({ concurrency: 4, maxProbes: 4, autoDelete: true });
    await h.finish(h.ids[0], 'Hmm.');
    assert.deepEqual(pick(h.card(h.id), 'status', 'reason'), ['pending-discard', 'ended']);
    await h.finish(h.ids[1]);
    await h.finish(h.ids[2], 'Hmm.', 'error');
    await h.act('force-stop');
    await h.clock.advance(60_000);
    await until('the automatic deletion', () => !h.card(h.id));
    assert.deepEqual(
      h.state.attempts.map(({ status, verdict, error }) => `${status} ${verdict} ${error}`),
      ['finished unknown null', 'error unknown Quota used.', 'stopped unknown null'],
    );
    assert.deepEqual([...h.runtime.logs.keys()], h.ids.slice(1));
    assert.equal(h.state.discarded, 1);
  });

  it('pauses by cancelling the old and letting the undecided run on', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 9 });
    h.think(h.id, OLD);
    await h.act('pause');
    await h.clock.advance(0);
    assert.deepEqual(pick(h.state, 'running', 'paused', 'launched', 'active'), [false, true, 2, 1]);
    assert.equal(h.card(h.id).status, 'discarded');
    assert.equal((await h.act('resume')).launched, 3);
    assert.match((await h.refused('start')).error, /under way/);
  });

  it('pauses at a match when asked to', async () => {
    const h = await Harness.running({ maxProbes: 9, autoPauseOnMatch: true });
    await h.finish(h.id, NEW);
    assert.deepEqual(pick(h.state, 'pausedBy', 'launched'), ['match', 1]);
  });

  it('goes on once every catch that paused it is withdrawn', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 9, autoPauseOnMatch: true });
    for (const id of h.ids) h.think(id, NEW);
    h.think(h.ids[0], OLD);
    assert.equal(h.state.pausedBy, 'match');
    h.runtime.emit(h.ids[1], { type: 'retry', reason: 'Dropped.' });
    await h.clock.advance(3450);
    assert.deepEqual(pick(h.state, 'running', 'launched'), [true, 3]);
  });

  for (const [what, action, fields] of [
    ['was paused', 'pause', () => ({})],
    ['was replaced', 'start', () => ({ config: { maxProbes: 1, concurrency: 2 } })],
    ['had the catch kept by the user', 'protect', (id) => ({ id })],
  ] as const) {
    it(`does not go on at a withdrawal if it ${what} meanwhile`, async () => {
      const h = await Harness.running({ maxProbes: 9, autoPauseOnMatch: true });
      h.think(h.id, NEW);
      await h.act(action, fields(h.id));
      await h.finish(h.id, OLD);
      await h.answerAll((id) => h.finish(id, OLD));
      assert.deepEqual([h.state.running, h.runtime.count('prompt')], [false, action === 'start' ? 2 : 1]);
    });
  }

  it('does not go on at a withdrawal while another run is being started', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 9, autoPauseOnMatch: true });
    h.think(h.id, NEW);
    await h.finish(h.ids[1]);
    const proceed = h.runtime.stall('catalog');
    const starting = h.act('start');
    await until('the question', () => h.runtime.count('catalog') === 2);
    h.think(h.id, OLD);
    assert.deepEqual(pick(h.state, 'running', 'launched'), [false, 2]);
    proceed();
    await starting;
  });

  it('warns of an effort without reasoning, and pauses after three empty probes', async () => {
    const h = await Harness.create({ maxProbes: 20, reasoningEffort: 'off' });
    assert.equal((await h.act('forecast')).forecast.warning, NOTICES.effortOff);
    assert.equal((await h.act('start')).warning, NOTICES.effortOff);
    await h.answerAll((id) => (h.runtime.emit(id, { type: 'text', text: 'Light both.' }), h.finish(id)));
    assert.deepEqual(pick(h.state, 'pausedBy', 'launched', 'empty'), ['failures', 3, 3]);
    assert.equal(h.state.lastError, NOTICES.emptyProbes);
  });

  it("shows one run's totals, which add up, also after their cards are gone", async () => {
    const totals = () =>
      pick(h.state, 'launched', 'pending', 'kept', 'discarded', 'failed', 'empty', 'stopped');
    const h = await Harness.running({ concurrency: 6, maxProbes: 3 });
    for (const id of h.ids) await h.finish(id, NEW);
    await h.act('start', { config: { maxProbes: 5 } });
    const [caught, old, failed, empty] = await h.streaming();
    assert.deepEqual(totals(), [5, 5, 0, 0, 0, 0, 0]);
    await h.finish(caught, NEW);
    await h.finish(old, OLD);
    await h.finish(failed, '', 'error');
    await h.finish(empty);
    assert.deepEqual(totals(), [5, 2, 1, 0, 1, 1, 0]);
    await h.act('force-stop');
    await h.clock.advance(0);
    await h.act('clear');
    assert.deepEqual([totals(), h.state.attempts.length], [[5, 0, 1, 1, 1, 1, 1], 4]);
  });

  it('expects its tokens by a rule at first, then by the latest like run, and never above the limit', async () => {
    const expected = async (config = {}) => (await h.act('forecast', { config })).forecast.run;
    const h = await Harness.create({ maxProbes: 5, concurrency: 5 });
    const first = await expected();
    assert.deepEqual(
      [first.isMeasured, (await expected({ maxProbes: 10 })).tokens],
      [false, 2 * first.tokens],
    );
    assert.deepEqual(h.runtime.calls, []);
    assert.deepEqual((await h.act('start')).planned, { probes: 5, tokens: first.tokens });
    await h.answerAll((id) => (h.think(id, OLD), h.runtime.emit(id, { type: 'usage', tokens: 700 })));
    assert.deepEqual(await expected({ maxProbes: 10 }), { probes: 10, tokens: 7000, isMeasured: true });
    assert.equal((await expected({ maxTokens: 900 })).tokens, 900);
    assert.equal((await expected({ prompt: 'Another' })).isMeasured, false);
  });

  it('pauses after three failures in a row, of either kind', async () => {
    const h = await Harness.running({ maxProbes: 20 });
    for (const outcome of ['error', 'error', 'completed', 'error'] as const) {
      await h.finish((await h.streaming())[0], 'Hmm.', outcome);
    }
    const [id] = await h.streaming();
    h.runtime.broken.add('open');
    await h.finish(id, '', 'error');
    await until('the breaker', () => h.state.paused);
    assert.deepEqual(pick(h.state, 'pausedBy', 'launched', 'lastError'), ['failures', 6, 'open is broken']);
    h.runtime.broken.clear();
    assert.equal((await h.act('resume')).lastError, null);
  });

  it('force-stops at the token limit, counting what has not been reported yet', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 9, maxTokens: 100, prompt: 'Why?' });
    h.think(h.id, NEW);
    h.runtime.emit(h.id, { type: 'usage', tokens: 90 });
    assert.deepEqual(pick(h.state, 'running', 'tokens'), [true, 91]);
    h.think(h.ids[1], 'x'.repeat(36));
    await h.clock.advance(0);
    assert.deepEqual(pick(h.state, 'running', 'paused', 'active', 'launched'), [false, false, 0, 2]);
    assert.match(h.state.lastError, /token limit/);
    assert.equal(h.card(h.id).status, 'kept');
  });

  it('never sends a prompt that itself reaches the token limit', async () => {
    const h = await Harness.create({ maxProbes: 9, maxTokens: 1 });
    await h.act('start');
    await until('the limit', () => h.state.lastError);
    await h.clock.advance(0);
    assert.deepEqual([h.runtime.count('prompt'), h.state.active, h.state.launched], [0, 0, 1]);
  });

  it('never prompts a probe that was stopped while it was being created', async () => {
    const h = await Harness.create();
    const proceed = h.runtime.stall('open');
    const [{ id }] = (await h.act('start')).attempts;
    await until('the creation', () => h.runtime.count('open'));
    assert.equal((await h.act('force-stop')).attempts[0].status, 'stopping');
    await h.clock.advance(20_000);
    await h.act('clear');
    assert.deepEqual([h.card(id).status, h.runtime.count('delete')], ['stopped', 0]);
    proceed();
    await h.clock.advance(0);
    assert.deepEqual([h.runtime.count('prompt'), h.runtime.count('close')], [0, 1]);
    await h.act('clear');
    assert.equal(h.runtime.logs.size, 0);
  });

  it('lets a force stop overtake a start that is still waiting for DSH', async () => {
    const h = await Harness.create();
    const proceed = h.runtime.stall('catalog');
    const starting = h.refused('start');
    await until('the question', () => h.runtime.count('catalog'));
    await h.act('force-stop');
    proceed();
    assert.deepEqual([(await starting).state.launched, readdirSync(h.settings.folder)], [0, []]);
  });

  it('ends an unkept probe after 240 s, and a kept one after 240 s of silence', async () => {
    const h = await Harness.running({ concurrency: 2, maxProbes: 2 });
    await h.clock.advance(239_999);
    h.think(h.ids[0], 'Hmm.\n');
    h.think(h.ids[1], NEW);
    assert.equal(h.state.active, 2);
    await h.clock.advance(1);
    assert.deepEqual(pick(h.card(h.id), 'status', 'verdict'), ['error', 'unknown']);
    await h.clock.advance(239_998);
    assert.equal(h.state.active, 1);
    await h.clock.advance(1);
    assert.deepEqual(pick(h.card(h.ids[1]), 'live', 'protected'), [false, true]);
  });

  it('reaps a probe 10 s after a cancel that gets no answer', async () => {
    const h = await Harness.running({ maxProbes: 2 });
    h.runtime.stall('cancel');
    h.think(h.id, OLD);
    await h.clock.advance(3450 + 9999);
    assert.deepEqual([h.card(h.id).status, h.state.launched], ['discarding', 1]);
    await h.clock.advance(1);
    assert.deepEqual([h.card(h.id).status, h.state.launched], ['discarded', 2]);
    assert.equal(h.runtime.count('close', h.id), 1);
  });

  it('ends live probes as errors when DSH crashes, and keeps every Keep', async () => {
    const h = await Harness.running({ concurrency: 3, maxProbes: 9 });
    h.think(h.ids[0], NEW);
    await h.act('protect', { id: h.ids[1] });
    h.runtime.crash();
    assert.deepEqual(
      h.ids.map((id) => pick(h.card(id), 'status', 'protected')),
      [true, true, false].map((kept) => ['error', kept]),
    );
    assert.equal(h.state.pausedBy, 'failures');
    await h.scout.dispose();
    assert.deepEqual(h.manifest.protected, h.ids.slice(0, 2));
  });

  it('leaves a probe its own folder and settings when a new run changes them', async () => {
    const h = await Harness.running();
    const folder = scratchFolder('other');
    await h.act('start', { config: { folder, concurrency: 2, paragraphWindow: 2 } });
    const [, second] = await h.streaming();
    for (const id of [h.id, second]) h.think(id, 'a\nb\n');
    assert.deepEqual([h.card(h.id).verdict, h.card(second).verdict], [null, 'old']);
    await h.act('protect', { id: h.id });
    assert.deepEqual(h.manifest, { version: 3, owned: [h.id], protected: [h.id], deleting: [] });
    await h.act('unprotect', { id: h.id });
    for (const id of [h.id, second]) await h.finish(id);
    await h.act('delete-all');
    assert.deepEqual([...h.runtime.logs.keys()], [h.id]);
    await h.act('clear');
    assert.deepEqual([h.runtime.logs.size, h.manifest.owned], [0, []]);
  });

  it('drops the oldest spent cards of a long run, but no catch and no total', async () => {
    const maxProbes = SPENT_CARDS + 30;
    const h = await Harness.running({ concurrency: 6, maxProbes });
    await h.finish(h.id, NEW);
    for (let ids = await h.streaming(); ids.length > 0; ids = await h.streaming()) {
      for (const id of ids) h.think(id, OLD);
      await h.clock.advance(3450);
    }
    assert.ok(h.state.attempts.length <= SPENT_CARDS + 13);
    assert.deepEqual(pick(h.state, 'discarded', 'kept', 'bestScore'), [maxProbes - 1, 1, 1]);
    assert.deepEqual([h.state.histogram[0], h.state.histogram[19]], [maxProbes - 1, 1]);
    await h.act('delete-all');
    assert.deepEqual([...h.runtime.logs.keys()], [h.id]);
  });
});
