import type { Judgement } from '../wire';
import type { Evidence } from './evidence';
import type { Timing } from './pace';

export const DEFAULT_THRESHOLDS = {
  discardBelow: 0.35,
  keepAbove: 0.7,
  minOpenings: 4,
  paragraphWindow: 10,
  discardChinese: true,
  chineseShare: 0.8,
  discardAboveTps: false,
  maxTps: 60,
  discardBelowTtft: false,
  minTtft: 2,
};

export type Thresholds = typeof DEFAULT_THRESHOLDS;

export function scoreOf(evidence: Evidence, { stalled }: Timing): number {
  if (evidence.decisiveOld) return 0;
  if (evidence.decisiveNew) return 1;
  const support = evidence.positive + Number(evidence.even) + Number(stalled);
  return (support + 1) / (support + evidence.negative + 2);
}

/** The first rule that applies, discards before keeps. Undefined while none does. */
export function judge(evidence: Evidence, timing: Timing, limits: Thresholds): Judgement | undefined {
  const { secondsToFirst = Infinity, chunksPerSecond = 0 } = timing;
  const score = scoreOf(evidence, timing);
  const enoughVotes = evidence.positive + evidence.negative >= limits.minOpenings;

  if (limits.discardChinese && evidence.chineseShare >= limits.chineseShare) return old('chinese');
  if (limits.discardBelowTtft && secondsToFirst < limits.minTtft) return old('ttft_fast');
  if (limits.discardAboveTps && chunksPerSecond > limits.maxTps) return old('tps');
  if (evidence.decisiveOld) return old('decisive');
  if (enoughVotes && score <= limits.discardBelow) return old('score');
  if (evidence.paragraphs >= limits.paragraphWindow && evidence.positive === 0) return old('window');

  if (evidence.decisiveNew) return { verdict: 'rollout', reason: 'decisive' };
  if (enoughVotes && score >= limits.keepAbove) return { verdict: 'rollout', reason: 'score' };
  if (evidence.even && timing.stalled && evidence.positive >= 2) {
    return { verdict: 'rollout', reason: 'shape' };
  }
  return undefined;
}

function old(reason: Extract<Judgement, { verdict: 'old' }>['reason']): Judgement {
  return { verdict: 'old', reason };
}
