import type { Sensitivity } from '../wire';

/** Where a probe is looked at before the full length, and the z under which it is discarded there. */
export const CHECKPOINTS = [
  { length: 100, discardBelow: 0.5 },
  { length: 250, discardBelow: 1 },
];

const KEEP_FROM: Record<Sensitivity, number> = { strict: 2.5, loose: 1.5 };
/** Catches push their like far out, which leaves room to ask for more. */
const MORE_WITH_CATCHES = 0.5;

export function keepThreshold(sensitivity: Sensitivity, hasCatches: boolean): number {
  return KEEP_FROM[sensitivity] + (hasCatches ? MORE_WITH_CATCHES : 0);
}
