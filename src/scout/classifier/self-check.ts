import type { SelfCheck } from '../wire';
import { classifyText, type Criteria } from './classifier';
import { CORPUS, type Sample } from './corpus';

export function selfCheck(criteria: Criteria, userSamples: readonly Sample[] = []): Omit<SelfCheck, 'stamp'> {
  const check = (samples: readonly Sample[], source: 'shipped' | 'user'): SelfCheck['results'] =>
    samples.map(({ text, ...sample }) => {
      const classification = classifyText(text, criteria);
      return { ...sample, source, ...classification, agreed: classification.verdict === sample.label };
    });
  const results = [...check(CORPUS, 'shipped'), ...check(userSamples, 'user')];
  const rollouts = results.filter(({ label }) => label === 'rollout');
  return {
    total: results.length,
    agreed: results.filter(({ agreed }) => agreed).length,
    rolloutTotal: rollouts.length,
    rolloutKept: rollouts.filter(({ agreed }) => agreed).length,
    results,
  };
}
