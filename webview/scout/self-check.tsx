import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SelfCheck } from '../../src/scout/wire';
import { Button, Icon } from '../shared/controls';
import { t } from '../shared/l10n';
import type { Form } from './use-form';
import type { Act } from './use-scout';
import { formatScore, reasonOf } from './wording';

export function SelfCheckPanel({ form, act }: { form: Form; act: Act }): JSX.Element {
  const [last, setLast] = useState<{ settings: string; check?: SelfCheck }>();
  const settings = JSON.stringify(form.values);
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
      <div role="status">{last?.settings === settings && last.check && <Report check={last.check} />}</div>
    </div>
  );
}

function Report({ check }: { check: SelfCheck }): JSX.Element {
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
              <li key={result.name}>
                {result.name}{' '}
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
