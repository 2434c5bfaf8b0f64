import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { todaysStyle, unheardOfStyle } from '../../scripts/demo/styles';
import { classifyText } from '../../src/scout/classifier/classifier';
import { readInstructions } from '../../src/scout/folder/instructions';
import { mostByChance } from '../../src/scout/goals/chance';
import { NOTICES, PROBLEMS } from '../../src/scout/messages';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { sampleFolder } from '../support/stored-sample';
import { withFailingDisk } from './failing-disk';
import { Harness, pick, until } from './harness';

const SETTINGS = { concurrency: 6, maxProbes: 12, detector: 'baseline' };

async function recording(settings = {}) {
  const h = await Harness.create({ ...SETTINGS, ...settings });
  await h.act('record-baseline');
  return h;
}

/** Scout on a copy of a folder in which a baseline of `todaysStyle` was recorded. */
async function withBaseline(settings = {}) {
  const folder = scratchFolder('baseline');
  cpSync(sampleFolder('scout-baseline-1').path, folder, { recursive: true });
  const h = await Harness.create({ ...SETTINGS, folder, ...settings });
  await h.act('refresh');
  return h;
}

const forecast = async (h: Harness, config = {}) => (await h.act('forecast', { config })).forecast;

describe('recording a baseline', () => {
  it('cancels 30 probes at 500 characters, and stores them', async () => {
    const h = await Harness.create({ ...SETTINGS, maxProbes: 1, autoDelete: true });
    await h.act('record-baseline');
    await h.answerAll((id, index) => {
      const text = `<signature>x</signature>\n${todaysStyle(index).slice(0, 500)}`;
      h.think(id, text.slice(0, -1));
      assert.equal(h.runtime.count('cancel', id), 0);
      h.think(id, text.slice(-1));
      assert.deepEqual([h.runtime.count('cancel', id), h.card(id).status], [1, 'recorded']);
    });
    assert.deepEqual(pick(h.state, 'purpose', 'pausedBy', 'launched', 'recorded'), [
      'baseline',
      'cap',
      30,
      30,
    ]);
    const { baseline } = await forecast(h);
    const probes = join(baseline.path, 'probes');
    const stored = readdirSync(probes).map((name) => readFileSync(join(probes, name), 'utf8'));
    assert.deepEqual(
      stored.sort(),
      Array.from({ length: 30 }, (_, seed) => todaysStyle(seed).slice(0, 500)).sort(),
    );
    assert.deepEqual([baseline.spread.length, baseline.falseAlarms.strict.of], [30, 30]);
    await until('the automatic deletion', () => h.runtime.logs.size === 0);
  });

  it('takes a short reasoning when the answer begins, and only the last try', async () => {
    const h = await recording({ concurrency: 1 });
    const [id] = await h.streaming();
    h.think(id, 'Dropped');
    h.runtime.emit(id, { type: 'retry', reason: 'Dropped.' });
    h.think(id, 'Short.');
    h.runtime.emit(id, { type: 'text', text: 'Light' });
    await h.scout.dispose();
    const baselines = join(h.settings.folder, 'rollout-baselines');
    assert.equal(
      readFileSync(join(baselines, readdirSync(baselines)[0], 'probes', `${id}.txt`), 'utf8'),
      'Short.',
    );
  });

  it('replaces failed and empty probes, up to 40 launches', async () => {
    const h = await recording();
    await h.answerAll((id, index) =>
      index % 3 > 0 ? h.think(id, todaysStyle(index)) : h.finish(id, '', index % 2 ? 'error' : 'completed'),
    );
    assert.deepEqual(pick(h.state, 'launched', 'recorded', 'failed', 'empty', 'warning'), [
      40,
      26,
      7,
      7,
      null,
    ]);
    assert.equal((await forecast(h)).baseline.probes, 26);
  });

  it('obeys the token limit, and leaves the earlier baseline in use when it stops short', async () => {
    const h = await withBaseline();
    const { path } = (await forecast(h)).baseline;
    await h.clock.advance(Date.UTC(2030, 0) - h.clock.now());
    const { problems } = await h.refused('record-baseline', { config: { maxTokens: 1000 } });
    assert.deepEqual(problems, [{ field: 'maxTokens', message: PROBLEMS.tooLowToRecord }]);
    await h.act('record-baseline', { config: { maxTokens: 10_000 } });
    await h.answerAll((id, index) => {
      h.think(id, todaysStyle(index));
      h.runtime.emit(id, { type: 'usage', tokens: 1000 });
    });
    assert.deepEqual(pick(h.state, 'lastError', 'warning'), [NOTICES.tokenLimit, NOTICES.tooFewRecorded]);
    assert.equal((await forecast(h)).baseline.path, path);

    await h.act('record-baseline');
    await h.answerAll((id, index) => h.think(id, todaysStyle(index)));
    assert.notEqual((await forecast(h)).baseline.path, path);
    assert.equal(readdirSync(join(path, 'probes')).length, 30);
  });

  it('stops spending when the disk refuses a probe, and stores that probe once it can', async () => {
    const h = await recording({ concurrency: 1 });
    const [id] = await h.streaming();
    await withFailingDisk(join(h.settings.folder, 'rollout-baselines'), 'ENOSPC', async () => {
      h.think(id, todaysStyle(0));
      await until('the pause', () => h.state.pausedBy === 'failures');
    });
    assert.match(h.state.lastError, /Free some space/);
    await h.act('resume');
    await h.answerAll((next, index) => h.think(next, todaysStyle(index)));
    assert.deepEqual([h.state.launched, (await forecast(h)).baseline.probes], [30, 30]);
  });

  it('counts the instruction files into its cost, and does not resume once they have changed', async () => {
    const h = await recording();
    const before = (await forecast(h)).recording.tokens;
    await h.act('pause');
    writeFileSync(join(h.runtime.home, 'AGENTS.md'), 'x'.repeat(4000));
    assert.equal((await forecast(h)).recording.tokens, before + 30 * 1000);
    const { error, state } = await h.refused('resume');
    assert.deepEqual([error, state.paused, state.launched], [NOTICES.baselineOutdated, false, 6]);
  });
});

describe('a run against a baseline', () => {
  const run = async (h: Harness, isNew: (index: number) => boolean) => {
    await h.act('start');
    await h.answerAll((id, index) =>
      h.finish(id, (isNew(index) ? unheardOfStyle : todaysStyle)(100 + index)),
    );
    return h.state.attempts.filter((card) => card.protected);
  };

  it('catches a style that no phrase knows, with its evidence, also after a restart', async () => {
    assert.equal(classifyText(unheardOfStyle(103)).verdict, 'old');
    const h = await withBaseline();
    const catches = await run(h, (index) => index === 3);
    assert.deepEqual(
      catches.map(({ number }) => number),
      [4],
    );
    const { falseAlarms, judged, caught, byChance, mix, probes } = h.state.comparison;
    assert.deepEqual([judged, caught, probes.length, mix.sample, mix.hasChanged], [12, 1, 12, 10, false]);
    assert.equal(byChance.expected, 12 * falseAlarms.rate);
    assert.ok(catches[0].z >= falseAlarms.threshold);

    await h.scout.dispose();
    for (const window of [h, await h.anotherWindow()]) {
      const { id, z, hits } = window.card(catches[0].id);
      const { passages } = (await window.act('conversation', { id })).conversation.entries[1];
      const marked = passages.filter(({ side }) => side).map(({ text }) => text);
      assert.equal(z, catches[0].z);
      assert.ok(!marked.includes('rope'));
      assert.ok(hits.length > 0 && hits.every(({ phrase }) => marked.includes(phrase)));
    }
  });

  it('says when the whole mix has changed', async () => {
    const h = await withBaseline();
    await run(h, () => true);
    assert.equal(h.state.comparison.mix.hasChanged, true);
  });

  it('reads its sample on to 500 characters, and lets the other old probes fade at their verdict', async () => {
    const h = await withBaseline({ maxProbes: 11 });
    await h.act('start');
    const statuses = [];
    await h.answerAll((id) => {
      const text = todaysStyle(0);
      h.think(id, text.slice(0, 400));
      statuses.push(`${h.card(id).verdict} ${h.card(id).status}`);
      h.think(id, text.slice(400));
      assert.equal(h.card(id).status, 'pending-discard');
    });
    assert.deepEqual(statuses, [...Array(10).fill('old streaming'), 'old pending-discard']);
  });

  it('never uses a baseline of other settings, and says how the nearest differs', async () => {
    const h = await withBaseline();
    const refusal = async (config) => {
      const { baseline, otherBaseline } = await forecast(h, config);
      const { problems } = await h.refused('start', { config });
      assert.deepEqual([baseline, problems], [null, [{ field: 'detector', message: PROBLEMS.noBaseline }]]);
      return otherBaseline.join();
    };
    for (const [field, value] of Object.entries({ prompt: 'Why?', model: 'chat', reasoningEffort: 'off' })) {
      assert.equal(await refusal({ [field]: value }), field);
    }
    assert.ok((await forecast(h, { provider: 'p', model: 'pro', maxProbes: 3 })).baseline);
    for (const folder of [h.runtime.home, h.settings.folder]) {
      writeFileSync(join(folder, 'AGENTS.md'), 'Be brief.');
      assert.equal(await refusal({}), 'instructions');
      rmSync(join(folder, 'AGENTS.md'));
    }
    assert.equal((await forecast(h, { model: 'gone' })).baseline, null);
    h.runtime.defaultEffort = 'off';
    await h.act('refresh');
    assert.equal((await forecast(h, { reasoningEffort: '' })).warning, NOTICES.effortOff);
    assert.equal(await refusal({ reasoningEffort: '' }), 'reasoningEffort');
    h.runtime.release = '0.2.0';
    await h.refused('start');
    assert.equal(await refusal({}), 'release');
    assert.equal(h.runtime.count('open'), 0);
  });

  it('counts the instruction files of a repository around its folder', async () => {
    const top = new Folder(scratchFolder('repository'));
    const folder = join(top.path, 'below', 'scout');
    top.write({ 'AGENTS.md': 'Be brief.' });
    assert.equal((await readInstructions(folder, scratchFolder())).bytes, 0);
    top.write({ '.git/HEAD': '' });
    assert.equal((await readInstructions(folder, scratchFolder())).bytes, 'Be brief.'.length);
  });

  it('refuses a baseline whose files were emptied', async () => {
    const h = await withBaseline();
    const probes = join((await forecast(h)).baseline.path, 'probes');
    for (const name of readdirSync(probes).slice(5)) writeFileSync(join(probes, name), '');
    assert.match((await h.refused('start')).error, /^Only 5 files .* Record the baseline again/);
  });

  it('learns from labels, which can be removed without their cards', async () => {
    const h = await withBaseline({ maxProbes: 2 });
    const before = (await forecast(h)).baseline;
    await run(h, (index) => index === 0);
    const [caught, old] = h.state.attempts.map(({ id }) => id);
    await h.act('label', { id: caught, label: 'rollout' });
    await h.act('label', { id: old, label: 'old' });
    await h.act('clear');
    const { labels, spread } = (await forecast(h)).baseline;
    assert.deepEqual(
      labels.map(({ id, label }) => [id, label]),
      [
        [old, 'old'],
        [caught, 'rollout'],
      ],
    );
    assert.match(labels[0].name, /^Let me/);
    assert.equal(spread.length, 31);
    assert.ok((await h.act('self-check')).selfCheck.results.every(({ source }) => source === 'shipped'));

    await h.act('remove-label', { id: old });
    assert.notDeepEqual((await forecast(h)).baseline.spread, before.spread);
    await h.act('remove-label', { id: caught });
    assert.deepEqual([(await forecast(h)).baseline, h.card(caught).label], [before, null]);
    assert.equal((await h.refused('remove-label', { id: '../../baseline' })).error, NOTICES.noSuchLabel);
  });

  it('names a damaged baseline, which stops no run by phrases, as damaged phrases stop none by baseline', async () => {
    const h = await withBaseline({ maxProbes: 1 });
    const { path } = (await forecast(h)).baseline;
    writeFileSync(await h.scout.editableProfile(), '{');
    await run(h, () => false);
    writeFileSync(
      join(h.settings.folder, 'rollout-profile.json'),
      '{"decisiveOld":[],"decisiveNew":[],"positive":[],"negative":[]}',
    );
    writeFileSync(join(path, 'baseline.json'), '');
    assert.match(
      (await forecast(h)).baselineError,
      /baseline\.json cannot be read.*record the baseline again/,
    );
    assert.equal((await h.refused('start')).code, 'state-corrupt');
    await h.act('start', { config: { detector: 'phrases' } });
  });
});

describe('the catches that chance gives', () => {
  it('are those of a known rate, where the baseline is large', () => {
    // The 95th percentile of a binomial with 100 trials at 5% is 9.
    assert.equal(mostByChance(100, { flagged: 50_000, of: 1_000_000 }), 9);
    assert.ok(mostByChance(100, { flagged: 1, of: 20 }) > 9);
  });

  it('grow with the probes and with the false alarms, and never pass the probes', () => {
    fc.assert(
      fc.property(fc.nat(3000), fc.nat(29), (probes, flagged) => {
        const most = mostByChance(probes, { flagged, of: 30 });
        assert.ok(most <= probes && most <= mostByChance(probes + 1, { flagged, of: 30 }));
        assert.ok(most <= mostByChance(probes, { flagged: flagged + 1, of: 30 }));
      }),
      { seed: 17 },
    );
  });
});
