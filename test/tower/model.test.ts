// Random operations by every role, against real git, on two bases that the user rewrites and under changing settings.
// A longer run: TOWER_MODEL_STEPS=14000 TOWER_MODEL_SEED=11.
// The steps are in model/steps.ts, and the invariants in model/invariants.ts.
import assert from 'node:assert/strict';
import { TowerFixture } from '../support/tower';
import { BASES } from './model/base';
import { Dice } from './model/dice';
import { STRATEGIES } from './model/settings';
import { takeStep } from './model/take-step';
import { Tally } from './model/tally';
import { FIRST_FILES } from './model/user';
import { World } from './model/world';

const STEPS = Number(process.env.TOWER_MODEL_STEPS ?? 280);
const SEED = Number(process.env.TOWER_MODEL_SEED ?? 3);
const STEPS_PER_REPOSITORY = 200;

/** A run that landed nothing in one of these ways has shown nothing about it. */
const WAYS_TO_LAND = [
  ...STRATEGIES.map((strategy) => `by ${strategy}`),
  ...BASES.map((base) => `on ${base}`),
  'from a dropped commit',
];

describe('random operations by every role', () => {
  it(`keep the invariants for ${STEPS} steps from seed ${SEED}`, async function () {
    this.timeout(STEPS * 2000);
    const tally = new Tally();
    for (let done = 0, seed = SEED; done < STEPS; done += STEPS_PER_REPOSITORY, seed++) {
      await runInNewRepository(seed, Math.min(STEPS_PER_REPOSITORY, STEPS - done), tally);
    }
    console.log(`      ${JSON.stringify(tally)}`);
    for (const way of WAYS_TO_LAND) {
      assert.ok(tally.landed[way], `the run was too shallow: nothing landed ${way}`);
    }
    assert.ok(
      tally.landed['in all'] >= STEPS / 50 && tally.refused > 0,
      'the run was too shallow to show anything',
    );
  });
});

/** Each repository has a seed of its own, so that a failure late in a long run is repeated in seconds. */
async function runInNewRepository(seed: number, steps: number, tally: Tally) {
  const world = new World(await TowerFixture.create(FIRST_FILES), new Dice(seed));
  for (let step = 1; step <= steps; step++) {
    await takeStep(world, tally).catch((cause) => {
      const again = `TOWER_MODEL_STEPS=${step} TOWER_MODEL_SEED=${seed}`;
      throw new Error(`${cause.message}\nTo repeat it: ${again}\n${world.trail.join('\n')}`, { cause });
    });
  }
}
