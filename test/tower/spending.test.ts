import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Usage } from '../../src/agents/runtime';
import { configSchema } from '../../src/tower/config/schema';
import { spend, spendOnPlanning } from '../../src/tower/crew/spending';
import { type State, stateSchema } from '../../src/tower/model/records';
import { Archive } from '../../src/tower/store/archive';
import { Ledger } from '../../src/tower/store/ledger';
import { liftLimit } from '../../src/tower/store/transitions';
import { tower } from '../support/cli';
import { TowerFixture } from '../support/tower';

/** A local time in March 2026. */
const at = (day: number, hour = 12) => new Date(2026, 2, day, hour, 30).toISOString();
const estimate = (tokens: number, cost?: number): Usage => ({ tokens, estimated: tokens, cost });

describe('spending', () => {
  let fixture: TowerFixture, initial: State, state: State;
  const ledger = (now = at(1)) => new Ledger(state, new Archive(fixture.stateDir.path), now);
  const report = (usage: Usage, { now = at(1), agent = 0, config = {} } = {}) =>
    spend(ledger(now), state.roster[agent], usage, configSchema.parse(config));
  const stored = () => JSON.parse(JSON.stringify(state));

  before(async () => {
    fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    await fixture.spawn(id, { role: 'reviewer' });
    initial = JSON.parse(fixture.stateDir.read('state.json'));
    [initial.roster[0].agent, initial.roster[1].agent] = ['claude', 'codex'];
  });
  beforeEach(() => (state = structuredClone(initial)));

  it('books a correction on the days of its estimate, and under the model that it names', () => {
    report(estimate(3000, 0.3), { now: at(1, 23) });
    report(estimate(1000, 0.1), { now: at(2, 0) });
    report({ tokens: -2000, estimated: -4000, cost: -0.2, model: 'opus' }, { now: at(2, 0) });
    assert.deepEqual(
      stored().spending.sort((a, b) => a.day.localeCompare(b.day)),
      [
        { day: '2026-03-01', agent: 'claude', model: 'opus', tokens: 1500, estimated: 0, cost: 0.15 },
        { day: '2026-03-02', agent: 'claude', model: 'opus', tokens: 500, estimated: 0, cost: 0.05 },
      ],
    );
    const { tokensUsed, tokensEstimated, cost, modelInUse } = state.roster[0];
    assert.deepEqual([tokensUsed, tokensEstimated, cost, modelInUse], [2000, undefined, 0.2, 'opus']);
  });

  it('gives agents, mission and days the same exact total once every turn is corrected', () => {
    const turn = fc.record({
      guesses: fc.array(fc.integer({ min: 1, max: 9000 }), { maxLength: 3 }),
      exact: fc.nat(20_000),
      model: fc.constantFrom('small', 'large', undefined),
      agent: fc.nat(1),
    });
    fc.assert(
      fc.property(fc.array(turn, { maxLength: 5 }), (turns) => {
        state = structuredClone(initial);
        let hour = 0;
        for (const { guesses, exact, model, agent } of turns) {
          for (const guess of guesses) report(estimate(guess), { now: at(1, (hour += 9)), agent });
          const guessed = guesses.reduce((sum, guess) => sum + guess, 0);
          report({ tokens: exact - guessed, estimated: -guessed, model }, { now: at(1, (hour += 9)), agent });
        }
        const sum = (rows, field: string) => (rows ?? []).reduce((total, row) => total + row[field], 0);
        const served = sum(turns, 'exact');
        assert.deepEqual(
          [sum(state.roster, 'tokensUsed'), state.missions[0].spent.tokens, sum(state.spending, 'tokens')],
          [served, served, served],
        );
        assert.equal(sum(state.spending, 'estimated'), 0);
      }),
      { seed: 15, numRuns: 200 },
    );
  });

  it('keeps the state readable, whatever an agent reports', () => {
    const figure = fc.oneof(fc.integer({ min: -50, max: 50 }), fc.double());
    const usage = fc.record({ tokens: figure, estimated: figure, cost: figure, model: fc.string() });
    fc.assert(
      fc.property(fc.array(usage, { maxLength: 6 }), (usages) => {
        state = structuredClone(initial);
        for (const each of usages) report(each);
        stateSchema.parse(stored());
      }),
      { seed: 15, numRuns: 200 },
    );
  });

  for (const [setting, most, rise] of [
    ['spawn.maxTokens', 800, { tokens: 100 }],
    ['spawn.maxCost', 0.8, { tokens: 0, cost: 0.1 }],
  ] as const) {
    it(`stops the mission at ${setting}, but never for a correction downwards`, () => {
      const config = { [setting]: most };
      const [mission] = state.missions;
      report(estimate(700, 0.7), { config });
      assert.equal(mission.status, 'completed');
      report(rise, { config, agent: 1 });
      assert.deepEqual([mission.status, mission.limitReached], ['blocked', true]);
      assert.ok(JSON.stringify(mission.blockers).includes(setting));

      liftLimit(mission);
      report({ tokens: -500, estimated: -700, cost: -0.5 }, { config });
      assert.deepEqual([mission.spent.tokens, mission.spent.cost, state.roster[0].tokensUsed], [0, 0, 200]);
      // The limit is lowered to below what has been spent.
      report(estimate(2000, 2));
      report({ tokens: -100, estimated: -2000, cost: -0.1 }, { config });
      assert.equal(mission.limitReached, undefined);
    });
  }

  it('keeps the latest 60 days, and a bounded number of models in each', () => {
    for (let day = 1; day <= 70; day++) spendOnPlanning(ledger(at(day)), { agent: 'codex' }, { tokens: 1 });
    assert.deepEqual([state.spending.length, state.spending[0].day], [60, '2026-03-11']);
    for (let model = 0; model < 100; model++) report({ tokens: 1, model: `m${model}` }, { now: at(70) });
    assert.equal(state.spending.length, 80);
    assert.equal(state.spending.at(-1).tokens, 81);
  });

  it('marks an estimate and a partial cost, and outlives archiving', async () => {
    report({ tokens: 10_000, cost: 0.42, model: 'opus' });
    report(estimate(2000), { agent: 1 });
    spendOnPlanning(ledger(), { agent: 'claude', model: 'opus' }, { tokens: 500, cost: 0.08 });
    fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
    const says = async (...words: string[]) => (await tower(fixture.repo.path, words)).stdout;
    assert.match(
      await says('roster'),
      /claude +opus +10000 +\$0\.42\n.* codex +~2000\n~ is an estimate\.\n$/,
    );
    assert.match(await says('status', 'M1'), /spent +about 12,000 tokens, about \$0\.42 or more/);

    await fixture.abandon('M1');
    await fixture.must('teardown', {});
    assert.deepEqual((await fixture.must('roster')).roster, []);
    const { days, missions } = await fixture.must('spending');
    const whole = { estimated: true, costIsPartial: true, presets: ['claude', 'codex'], models: ['opus'] };
    assert.deepEqual(missions[0].spending, { ...whole, tokens: 12_000, cost: 0.42 });
    assert.deepEqual(days[0].spending, { ...whole, tokens: 12_500, cost: 0.5 });
    assert.deepEqual((await fixture.mission('M1')).spending, missions[0].spending);
    assert.match(
      await says('spending'),
      /2026-03-01 +~12500 +~\$0\.50\+\n[^]*M1 +Work +~12000 +~\$0\.42\+\n/,
    );
  });
});
