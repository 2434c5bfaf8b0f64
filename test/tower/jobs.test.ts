import assert from 'node:assert/strict';
import { Jobs } from '../../src/tower/calls/jobs';
import { FakeClock } from '../support/fake-clock';

/** A registry with one kind of job, whose runs the test ends. */
function registry(traits = {}) {
  const clock = new FakeClock();
  const jobs = new Jobs(clock);
  const runs = [];
  const start = (signal, report) =>
    new Promise((resolve) => runs.push({ signal, report, end: () => resolve({ ok: true }) }));
  const follow = (follower = {}) => jobs.follow({ key: 'land', long: 'single', ...traits, start }, follower);
  const giveUpOn = async (follower = {}) => {
    const leaving = new AbortController();
    const answer = follow({ ...follower, leaving: leaving.signal });
    leaving.abort();
    assert.equal((await answer).pending, true);
  };
  const end = (run) => Promise.resolve(run.end()).then(() => clock.advance(0));
  return { clock, runs, follow, giveUpOn, end };
}

const POLLING = { patienceMs: 1000 };

describe('a job', () => {
  for (const [first, second] of [
    [{}, {}],
    [POLLING, {}],
    [{}, POLLING],
    [POLLING, POLLING],
  ]) {
    const kind = (follower) => (follower.patienceMs ? 'a tool' : 'a process');
    it(`that ${kind(first)} has left is followed by ${kind(second)}, and runs once`, async () => {
      const { runs, follow, giveUpOn } = registry();
      await giveUpOn(first);
      runs[0].report('checking');
      const progress = [];
      const answer = follow({ ...second, onProgress: (text) => progress.push(text) });
      runs[0].end();
      assert.deepEqual(
        [await answer, progress, runs.length, runs[0].signal.aborted],
        [{ ok: true }, ['checking'], 1, false],
      );
    });
  }

  it("is not cancelled by another process's Ctrl-C while its own caller follows it", () => {
    const { runs, follow } = registry({ long: 'shared' });
    void follow();
    void follow({ signal: AbortSignal.abort() });
    assert.deepEqual(
      runs.map(({ signal }) => signal.aborted),
      [false, true],
    );
  });

  it("tells a tool its progress when the tool's patience ends", async () => {
    const { clock, runs, follow } = registry();
    const answer = follow(POLLING);
    runs[0].report('merging');
    await clock.advance(POLLING.patienceMs);
    const {
      ok,
      blockers: [{ code, detail }],
    } = await answer;
    assert.deepEqual([ok, code, detail], [false, 'in-progress', 'merging']);
  });

  it('keeps its result for a tool that asks again, once', async () => {
    const { runs, follow, giveUpOn, end } = registry();
    await giveUpOn(POLLING);
    await end(runs[0]);
    assert.deepEqual([await follow(POLLING), runs.length], [{ ok: true }, 1]);
    void follow(POLLING);
    assert.equal(runs.length, 2);
  });

  for (const [why, traits, first, second, laterMs] of [
    ['to a process', {}, POLLING, {}, 0],
    ['that a process left behind', {}, {}, POLLING, 0],
    ['that is perishable', { perishable: true }, POLLING, POLLING, 0],
    ['after five minutes', {}, POLLING, POLLING, 300_001],
  ]) {
    it(`gives no old result ${why}`, async () => {
      const { clock, runs, follow, giveUpOn, end } = registry(traits);
      await giveUpOn(first);
      await end(runs[0]);
      await clock.advance(laterMs);
      void follow(second);
      assert.equal(runs.length, 2);
    });
  }
});
