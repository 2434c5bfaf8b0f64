// The settings that change during a run.
import type { Dice } from './dice';

export const STRATEGIES = ['merge', 'squash', 'rebase'] as const;

/** Fails on a commit that has a file named `broken`. The first commit id is git's empty tree. */
const CHECK = 'git diff --quiet 4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD -- "*broken"';

export type Settings = ReturnType<typeof rollSettings>;

export function rollSettings(dice: Dice) {
  return {
    merge: { strategy: dice.pick(STRATEGIES), requireCheckout: dice.chance(40) },
    checks: { commands: [CHECK], batch: dice.chance(50), parallel: dice.pick([1, 2, 3]) },
    review: { requireReview: dice.chance(40) },
  };
}
