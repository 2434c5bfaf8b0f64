import type { Sensitivity } from '../wire';
import { READ_CHARS } from './opening';

/** The lengths at which a probe is looked at before the last, and the z under which it is discarded there. */
export const CHECKPOINTS = [
  { length: 100, discardBelow: 0.5 },
  { length: 250, discardBelow: 1 },
];

/** Catches push their like far out, which leaves room to ask for more. */
const KEEP_FROM = {
  strict: { alone: 1.75, withCatches: 2.5 },
  loose: { alone: 1, withCatches: 1.25 },
};

export function keepThreshold(sensitivity: Sensitivity, hasCatches: boolean): number {
  return KEEP_FROM[sensitivity][hasCatches ? 'withCatches' : 'alone'];
}

export interface Rule {
  checkpoints: typeof CHECKPOINTS;
  keepFrom: number;
}

export interface Decision {
  /** Absent while the probe must be read further. */
  isKept?: boolean;
  /** At the latest look, if there was one. */
  z?: number;
  read: number;
}

/** What follows from a probe's first `length` characters. `zAt` gives the z of so many of them. */
export function decide(
  { checkpoints, keepFrom }: Rule,
  { length, hasEnded }: { length: number; hasEnded: boolean },
  zAt: (length: number) => number,
): Decision {
  let z: number | undefined;
  for (const checkpoint of checkpoints) {
    if (length < checkpoint.length) break;
    z = zAt(checkpoint.length);
    if (z < checkpoint.discardBelow) return { isKept: false, z, read: checkpoint.length };
  }
  if (length < READ_CHARS && !hasEnded) return { z, read: length };
  z = zAt(length);
  return { isKept: z >= keepFrom, z, read: length };
}
