import type { FalseAlarms } from '../wire';

const CONFIDENCE = 0.95;

/**
 * The most catches that an unchanged model gives among so many probes, 19 times in 20. The rate of false alarms
 * is itself known only from a few probes, so the count follows a beta-binomial distribution, with Jeffreys' prior.
 */
export function mostByChance(probes: number, { flagged, of }: Pick<FalseAlarms, 'flagged' | 'of'>): number {
  const [a, b] = [flagged + 0.5, of - flagged + 0.5];
  let logChance = 0;
  for (let index = 0; index < probes; index++) logChance += Math.log((b + index) / (a + b + index));
  let covered = 0;
  for (let count = 0; count < probes; count++) {
    covered += Math.exp(logChance);
    if (covered >= CONFIDENCE) return count;
    logChance += Math.log(((probes - count) * (a + count)) / ((count + 1) * (b + probes - count - 1)));
  }
  return probes;
}
