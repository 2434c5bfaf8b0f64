import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BaselineKey, BaselineView, Forecast, ScoutState, Sensitivity } from '../../src/scout/wire';
import { Button, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import { Choice } from './fields';
import type { Form } from './use-form';
import type { Act } from './use-scout';
import { formatShare, formatTokens, sampleName } from './wording';

interface PanelProps {
  form: Form;
  state: ScoutState;
  forecast?: Forecast;
  act: Act;
}

const SENSITIVITIES: Record<Sensitivity, string> = { strict: t('Strict'), loose: t('Loose') };

const KEY_NAMES: Record<keyof BaselineKey, string> = {
  provider: t('Provider'),
  model: t('Model'),
  reasoningEffort: t('Reasoning effort'),
  prompt: t('Prompt'),
  release: t('DSH release'),
  instructions: t('Instruction files'),
};

/** The baseline that a run with the form's values would use. */
export function BaselinePanel(props: PanelProps): JSX.Element {
  const { baseline, baselineError, otherBaseline = [] } = props.forecast ?? {};
  const differences = otherBaseline.map((field) => KEY_NAMES[field]).join(', ');
  const options = Object.entries(SENSITIVITIES).map(([value, label]) => ({ value, label }));
  return (
    <div class="baseline">
      <div role="status">
        {baseline ? (
          <p title={baseline.path}>
            {t('{0} probes, recorded {1}.', baseline.probes, formatTime(baseline.recordedAt))}
          </p>
        ) : (
          <p>{baselineError ?? t('These settings have no baseline. Record one before a rollout begins.')}</p>
        )}
        {differences && <p class="muted">{t('The nearest one differs in: {0}.', differences)}</p>}
      </div>
      <Choice form={props.form} field="sensitivity" label={t('Sensitivity')} options={options} />
      {baseline && <FalseAlarms baseline={baseline} />}
      {baseline && baseline.labels.length > 0 && <Labels {...props} labels={baseline.labels} />}
    </div>
  );
}

export function RecordBaseline({ form, state, forecast, act }: PanelProps): JSX.Element {
  const [starting, setStarting] = useState(false);
  const record = async (): Promise<void> => {
    setStarting(true);
    form.change({ detector: 'baseline' });
    const config = { ...form.changes, detector: 'baseline' };
    form.showProblems((await act({ action: 'record-baseline', config })).problems);
    setStarting(false);
  };
  const cost = forecast?.recording;
  return (
    <div class="record">
      <Button secondary icon="record" disabled={starting || state.running} onClick={() => void record()}>
        {t('Record Baseline')}
      </Button>
      {Boolean(forecast?.baseline?.labels.length) && (
        <p class="muted">{t('A new baseline starts with no labels.')}</p>
      )}
      {cost && (
        <p class="muted cost">
          {t(
            '{0} probes, about {1} tokens. Up to {2} more if some fail.',
            cost.probes,
            formatTokens(cost.tokens),
            cost.mostProbes - cost.probes,
          )}
        </p>
      )}
    </div>
  );
}

function FalseAlarms({ baseline }: { baseline: BaselineView }): JSX.Element {
  return (
    <div class="muted">
      <p>{t('False alarms, with each baseline probe judged against the others:')}</p>
      {(['strict', 'loose'] as const).map((sensitivity) => {
        const { flagged, of, atMost } = baseline.falseAlarms[sensitivity];
        const values = [SENSITIVITIES[sensitivity], flagged, of, formatShare(atMost)];
        return <p key={sensitivity}>{t('{0}: {1} of {2}, likely under {3}', ...values)}</p>;
      })}
    </div>
  );
}

function Labels({ form, state, act, labels }: PanelProps & Pick<BaselineView, 'labels'>): JSX.Element {
  const [removed, setRemoved] = useState<BaselineView['labels']>([]);
  const remove = async (sample: (typeof labels)[number]): Promise<void> => {
    // The list itself changes only with the next forecast.
    setRemoved([...removed, sample]);
    await act({ action: 'remove-label', id: sample.id, config: form.changes });
  };
  return (
    <ul class="labels" aria-label={t('Labelled probes')}>
      {labels.map((sample) => (
        <li key={sample.label + sample.id}>
          <span class={`phrase ${sample.label}`}>
            {sample.label === 'old' ? t('Old style') : t('New style')}
          </span>
          <span class="label-name" title={sample.name}>
            {sampleName(sample, state.attempts)}
          </span>
          <QuietButton
            icon="close"
            iconOnly
            disabled={removed.includes(sample)}
            onClick={() => void remove(sample)}
          >
            {t('Remove Label')}
          </QuietButton>
        </li>
      ))}
    </ul>
  );
}

function formatTime(iso: string): string {
  return new Date(iso).toLocaleString(document.documentElement.lang, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
}
