import type { JSX } from 'preact';
import type { Comparison, ScoutState } from '../../src/scout/wire';
import { formatNumber, t } from '../shared/l10n';
import { formatZ, nameOf } from './wording';

const LOWEST_Z = -3;
/** How far the chart goes past the threshold. A probe beyond that sits at the edge. */
const PAST_THRESHOLD = 4;
const LANES = 4;

interface SpreadProps {
  comparison: Comparison;
  state: ScoutState;
  onOpen: (id: string) => void;
}

/** The baseline's own probes on one line, and the run's beneath them. */
export function Spread({ comparison, state, onOpen }: SpreadProps): JSX.Element {
  const { spread, probes } = comparison;
  const { threshold } = comparison.falseAlarms;
  const at = (z: number): string => {
    const share = (z - LOWEST_Z) / (threshold + PAST_THRESHOLD - LOWEST_Z);
    return `${100 * Math.min(1, Math.max(0, share))}%`;
  };
  const place = (z: number, index: number): Record<string, string | number> => ({
    '--at': at(z),
    '--lane': index % LANES,
  });
  const cards = new Map(state.attempts.map((card) => [card.id, nameOf(card)]));
  const label = t(
    'The baseline spreads from {0} to {1}. {2} of {3} probes lie beyond {4}.',
    formatZ(Math.min(...spread)),
    formatZ(Math.max(...spread)),
    probes.filter(({ verdict }) => verdict === 'rollout').length,
    probes.length,
    formatZ(threshold),
  );
  return (
    <div class="spread" role="img" aria-label={label}>
      <span class="muted">{t('Baseline')}</span>
      <div class="dots">
        {spread.map((z, index) => (
          <span key={index} class="dot tone-plain" style={place(z, index)} title={formatZ(z)} />
        ))}
      </div>
      <span class="muted">{t('This run')}</span>
      <div class="dots">
        {probes.map(({ id, z, verdict }, index) => (
          <span
            key={id}
            class={`dot probe tone-${verdict === 'rollout' ? 'good' : 'busy'}`}
            style={place(z, index)}
            title={`${cards.get(id)}: ${formatZ(z)}`}
            onClick={() => onOpen(id)}
          />
        ))}
        <div class="threshold" style={{ '--at': at(threshold) }}>
          <span>{t('keep from {0}', formatZ(threshold))}</span>
        </div>
      </div>
    </div>
  );
}

/** What the run's catches are worth. It claims no more than a difference from the baseline. */
export function Conclusions({ comparison }: { comparison: Comparison }): JSX.Element {
  const { caught, judged, byChance, mix } = comparison;
  const expected = formatNumber(Number(byChance.expected.toFixed(1)));
  return (
    <div class="conclusions">
      <p>
        {t('{0} of {1} probes differ from the baseline.', caught, judged)}{' '}
        {t('Chance alone would give about {0}, and seldom more than {1}.', expected, byChance.atMost)}
      </p>
      {mix && (
        <p class={mix.hasChanged ? undefined : 'muted'}>
          {mix.hasChanged
            ? t(
                'The whole mix differs from the baseline, in a sample of {0}. If that lasts, record the baseline again.',
                mix.sample,
              )
            : t(
                'A sample of {0} shows no change in the whole mix. A small rollout would not show there.',
                mix.sample,
              )}
        </p>
      )}
    </div>
  );
}
