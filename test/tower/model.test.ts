// Random operations by every role, against real git. A longer run: TOWER_MODEL_STEPS=12400 TOWER_MODEL_SEED=11.
// The steps are in model/steps.ts, and the invariants in model/invariants.ts.
import assert from 'node:assert/strict';
import { TowerFixture } from '../support/tower';
import { takeStep, type Tally } from './model/take-step';
import { Dice, World } from './model/world';

const STEPS = Number(process.env.TOWER_MODEL_STEPS ?? 240);
const SEED = Number(process.env.TOWER_MODEL_SEED ?? 1);
const STEPS_PER_REPOSITORY = Math.min(200, STEPS / 2);

describe('random operations by every role', () => {
  it(`keep the invariants for ${STEPS} steps from seed ${SEED}`, async function () {
    this.timeout(STEPS * 2000);
    const dice = new Dice(SEED);
    const tally: Tally = {};
    for (let round = 0; round * STEPS_PER_REPOSITORY < STEPS; round++) {
      const requireReview = round % 2 === 1;
      const checks = {
        commands: ['git diff --quiet 4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD -- "*broken"'],
        batch: round % 3 === 0,
      };
      const fixture = await TowerFixture.create(undefined, { review: { requireReview }, checks });
      fixture.repo.write({ 'README.md': "The user's unsaved edit" });
      const world = new World(fixture, dice, requireReview);
      for (let step = 0; step < STEPS_PER_REPOSITORY; step++) await takeStep(world, tally);
      assert.equal(fixture.repo.read('README.md'), "The user's unsaved edit");
    }
    console.log(`      ${JSON.stringify(tally)}`);
    assert.ok(tally.merged >= STEPS / 150 && tally.refused > 0, 'the run was too shallow to show anything');
  });
});
