import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { hang } from '../scripts/scripted-model';
import { Classifier } from '../src/scout/classifier/classifier';
import { ScriptedDsh } from '../test/support/dsh';
import { eventually, scratchFolder } from '../test/support/scratch';
import { ms, paired, percentile, timed } from './measure';
import { BenchFixture } from './fixture';
import { growth } from './state';

const SENTENCE = 'I think the second rope supplies the last fifteen minutes in the same way.';
const OLD_STYLE = { reasoning: 'Let me think about the ropes.\n', text: 'Light both.' };

export async function classifier() {
  const side = (separator: string, length: number) => {
    const chunks = (SENTENCE + separator)
      .repeat(length / SENTENCE.length)
      .slice(0, length)
      .match(/[^]{1,4}/g);
    return () =>
      timed(() => {
        const reader = new Classifier(undefined, 0);
        for (const chunk of chunks) reader.push(chunk, 1);
        reader.finish();
      });
  };
  const row = (how, separator) =>
    paired(
      `classifier, 1 MB against 100 KB, ${how} newlines`,
      12,
      21,
      side(separator, 1e6),
      side(separator, 1e5),
    );
  return [await row('with', '\n'), await row('without', ' ')];
}

/** A host with real DSH, whose probes get whatever `reply` holds at the time. */
async function withScout(source: string, work) {
  const dsh = await ScriptedDsh.start();
  const fixture = await BenchFixture.on(BenchFixture.clone(source), {}, dsh.env);
  const config = { folder: scratchFolder('probes'), concurrency: 6 };
  const start = (reply, settings) => {
    dsh.model.reset();
    dsh.model.when(() => true, reply);
    return fixture.scout({ action: 'start', config: { ...config, ...settings } });
  };
  const runThrough = async (maxProbes: number, settings = {}) => {
    await start(OLD_STYLE, { maxProbes, ...settings });
    for (
      let state;
      !state || state.launched < maxProbes || state.attempts.some(({ discardAt, live }) => discardAt || live);
    ) {
      await sleep(800);
      state = await fixture.scout();
      assert.ok(!state.lastError, JSON.stringify(state.lastError));
    }
    await fixture.scout({ action: 'force-stop' });
  };
  try {
    return await work(fixture, start, runThrough);
  } finally {
    await fixture.stop();
    await dsh.dispose();
  }
}

export function holds(source: string) {
  return withScout(source, async (fixture, start, runThrough) => {
    await runThrough(400);
    await fixture.restart();
    await start(
      hang({
        reasoning: `${SENTENCE} `.replace('I think', 'Perhaps').repeat(2000),
        pace: { chars: 4, ms: 15 },
      }),
      { maxProbes: 6 },
    );
    const { attempts } = await eventually('six streaming probes', async () => {
      const state = await fixture.scout();
      return (
        state.orphans === 400 &&
        state.attempts.filter(({ live, preview }) => live && preview).length === 6 &&
        state
      );
    });
    let isSweeping = true;
    const sweep = fixture.scout({ action: 'reap' }).finally(() => (isSweeping = false));
    const samples = [];
    while (isSweeping) {
      const lease = { id: attempts.at(-1).id, lease: `lease-${samples.length}` };
      const claim = {
        action: 'hold',
        ...lease,
        mode: 'claim',
        enteredAt: Date.now(),
        observedDiscardAt: null,
      };
      samples.push(await timed(async () => assert.ok((await fixture.scout(claim)).review.accepted)));
      await fixture.scout({ action: 'release', ...lease });
    }
    await sweep;
    const p99 = percentile(samples, 0.99);
    const what = 'hold acknowledgement, p99, with 6 probes streaming and a sweep of 400';
    return [
      { what, measured: `${ms(p99)} (${samples.length} claims)`, target: 'under 50 ms', met: p99 < 50 },
    ];
  });
}

export function probeMemory(source: string) {
  return withScout(source, async (fixture, _, runThrough) => {
    const memoryAfter = async (count) => {
      await runThrough(count, { autoDelete: true });
      // Deleting lags behind a model that answers at once, and a card stays in memory until its probe is deleted.
      await eventually('the deletions', async () => (await fixture.scout()).attempts.length === 0, 600_000);
      return fixture.memory();
    };
    return [
      growth("host's memory, 5,000 probes against 500", await memoryAfter(500), await memoryAfter(4500)),
    ];
  });
}
