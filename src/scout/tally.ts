import type { AttemptView, Outcome, Tally } from './wire';

const BINS = 20;

/** `judged` and `caught` count verdicts, which a person's Keep does not change. */
export type Totals = Omit<Tally, 'tokens'> & { judged: number; caught: number };

export const NO_TOTALS: Totals = {
  ...{ pending: 0, kept: 0, discarded: 0, recorded: 0, failed: 0, empty: 0, stopped: 0 },
  ...{ judged: 0, caught: 0 },
  bestScore: null,
  histogram: Array<number>(BINS).fill(0),
};

export function addToTotals(totals: Totals, card: AttemptView, outcome = outcomeOf(card)): Totals {
  const { score, live, verdict } = card;
  const { bestScore, histogram } = totals;
  const bin = score === null || live ? undefined : Math.min(BINS - 1, Math.floor(score * BINS));
  return {
    ...totals,
    [outcome]: totals[outcome] + 1,
    judged: totals.judged + Number(verdict === 'old' || verdict === 'rollout'),
    caught: totals.caught + Number(verdict === 'rollout'),
    bestScore: score === null || verdict === null ? bestScore : Math.max(score, bestScore ?? 0),
    histogram: histogram.map((count, index) => count + Number(index === bin)),
  };
}

export function outcomeOf({ status, reason, formerlyKept, live, protected: isKept }: AttemptView): Outcome {
  if (isKept) return 'kept';
  if (status === 'recorded') return 'recorded';
  if (status === 'error') return 'failed';
  if (status === 'discarding' || status === 'discarded') return 'discarded';
  if (live || status === 'pending-discard') return 'pending';
  if (reason === 'empty') return 'empty';
  return formerlyKept ? 'discarded' : 'stopped';
}
