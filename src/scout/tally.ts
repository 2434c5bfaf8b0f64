import type { AttemptView, Tally } from './wire';

const BINS = 20;

export type Scores = Pick<Tally, 'discarded' | 'bestScore' | 'histogram'>;

export const NO_SCORES: Scores = { discarded: 0, bestScore: null, histogram: Array<number>(BINS).fill(0) };

export function addScore({ discarded, bestScore, histogram }: Scores, card: AttemptView): Scores {
  const { score, live, status } = card;
  const bin = score === null || live ? undefined : Math.min(BINS - 1, Math.floor(score * BINS));
  return {
    discarded: discarded + Number(status === 'discarding' || status === 'discarded'),
    bestScore: score === null || card.verdict === null ? bestScore : Math.max(score, bestScore ?? 0),
    histogram: histogram.map((count, index) => count + Number(index === bin)),
  };
}
