import type { JSX } from 'preact';
import type { ScoutState } from '../../src/scout/wire';
import { formatNumber, t } from '../shared/l10n';
import { formatScore } from './wording';

/** The latest run alone. Its outcomes add up to the probes that it launched. */
export function Summary({ state }: { state: ScoutState }): JSX.Element {
  const isRecording = state.purpose === 'baseline';
  const usesPhrases = !isRecording && state.comparison === null;
  const counts: [name: string, count: number, showsZero: boolean][] = [
    [t('Launched'), state.launched, true],
    [t('Under way'), state.pending, true],
    [t('Recorded'), state.recorded, isRecording],
    [t('Kept'), state.kept, !isRecording],
    [t('Discarded'), state.discarded, !isRecording],
    [t('Failed'), state.failed, true],
    [t('Empty'), state.empty, false],
    [t('Stopped'), state.stopped, false],
  ];
  const figures = [
    ...counts.flatMap(([name, count, showsZero]) =>
      count > 0 || showsZero ? [[name, formatNumber(count)]] : [],
    ),
    ...(usesPhrases ? [[t('Best score'), formatScore(state.bestScore)]] : []),
    [t('Tokens'), `${state.tokens > 0 ? '≈' : ''}${formatNumber(state.tokens)}`],
  ];
  return (
    <>
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt class="muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {usesPhrases && <Histogram state={state} />}
    </>
  );
}

function Histogram({ state: { histogram, config } }: { state: ScoutState }): JSX.Element {
  const { discardBelow, keepAbove } = config;
  const tallest = Math.max(1, ...histogram);
  const width = 1 / histogram.length;
  const toneAt = (score: number): string =>
    score >= keepAbove ? 'good' : score <= discardBelow ? 'plain' : 'busy';
  const bins = histogram.map((count, index) => ({
    count,
    tone: toneAt((index + 0.5) * width),
    label: `${formatScore(index * width)}–${formatScore((index + 1) * width)}: ${count}`,
  }));
  const filled = bins.filter(({ count }) => count > 0).map(({ label }) => label);
  return (
    <div class="histogram" role="img" aria-label={t('Probes by score. {0}', filled.join('; '))}>
      {bins.map(({ count, tone, label }) => (
        <div key={label} class={`bin tone-${tone}`} title={label}>
          {count > 0 && <div style={{ height: `${(100 * count) / tallest}%` }} />}
        </div>
      ))}
      <div class="threshold" style={{ '--at': `${100 * discardBelow}%` }}>
        <span>{t('discard ≤ {0}', discardBelow)}</span>
      </div>
      <div class="threshold" style={{ '--at': `${100 * keepAbove}%` }}>
        <span>{t('keep ≥ {0}', keepAbove)}</span>
      </div>
    </div>
  );
}
