import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { AttemptView, ScoutState, SelfCheck } from '../../src/scout/wire';
import { Button, Icon } from '../shared/controls';
import { t } from '../shared/l10n';
import type { Form } from './use-form';
import type { Act } from './use-scout';
import { formatScore, reasonOf, sampleName } from './wording';

export interface SelfCheckProps {
  form: Form;
  state: ScoutState;
  /** Of the profile and the samples as they are now. */
  stamp?: string;
  act: Act;
}

export function SelfCheckPanel({ form, state, stamp, act }: SelfCheckProps): JSX.Element {
  const [last, setLast] = useState<{ settings: string; check?: SelfCheck }>();
  const settings = JSON.stringify(form.values);
  useEffect(() => setLast((shown) => (shown?.check?.stamp === stamp ? shown : undefined)), [stamp]);
  const run = async (): Promise<void> => {
    const { selfCheck, problems } = await act({ action: 'self-check', config: form.changes });
    form.showProblems(problems);
    setLast({ settings, check: selfCheck });
  };
  return (
    <div class="self-check">
      <Button secondary icon="beaker" onClick={() => void run()}>
        {t('Self-Check')}
      </Button>
      <div role="status">
        {last?.settings === settings && last.check && <Report check={last.check} cards={state.attempts} />}
      </div>
    </div>
  );
}

function Report({ check, cards }: { check: SelfCheck; cards: AttemptView[] }): JSX.Element {
  const missed = check.results.filter(({ agreed }) => !agreed);
  return (
    <div class={`report tone-${missed.length === 0 ? 'good' : 'wary'}`}>
      <Icon name={missed.length === 0 ? 'pass' : 'warning'} />
      <div>
        <p>{t('Agrees with {0} of {1} samples.', check.agreed, check.total)}</p>
        <p>{t('Keeps {0} of {1} new-style samples.', check.rolloutKept, check.rolloutTotal)}</p>
        {missed.length > 0 && (
          <ul aria-label={t('Missed samples')}>
            {missed.map((result) => (
              <li key={result.label + (result.id ?? result.name)}>
                {sampleName(result, cards)}{' '}
                <span class="muted">
                  ({reasonOf(result)}, {formatScore(result.score)})
                </span>
              </li>
            ))}
          </ul>
        )}
        <p class="muted">{t('The built-in samples are model-written and model-labelled.')}</p>
      </div>
    </div>
  );
}
