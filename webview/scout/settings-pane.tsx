import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ScoutState } from '../../src/scout/wire';
import { Fold, QuietButton } from '../shared/controls';
import { t, translateMessage } from '../shared/l10n';
import { Flag, ModelFields, Rule, Text } from './fields';
import { Footer } from './footer';
import { host } from './host';
import { SelfCheckPanel } from './self-check';
import type { Form } from './use-form';
import type { Act } from './use-scout';

export function SettingsPane({ form, state, act }: { form: Form; state: ScoutState; act: Act }): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  const problemsShown = useRef(form.problems);
  useEffect(() => {
    const isNew = form.problems.some((problem) => !problemsShown.current.includes(problem));
    problemsShown.current = form.problems;
    if (isNew && pane.current) revealProblems(pane.current);
  }, [form.problems]);
  const fieldless = form.problems.find(({ field }) => field === 'allowAgentControl');

  return (
    <aside class="settings" aria-label={t('Settings')}>
      <div class="settings-fields" ref={pane}>
        {fieldless && (
          <p class="problem" role="alert">
            scout.{fieldless.field}: {translateMessage(fieldless.message)}
          </p>
        )}
        <Text form={form} field="prompt" label={t('Prompt')} rows={4} />
        <ModelFields form={form} catalog={state.catalog} />
        <Fold title={t('Limits')} open>
          <div class="pair">
            <Text form={form} field="maxProbes" label={t('Probes per run')} />
            <Text form={form} field="concurrency" label={t('At once')} />
          </div>
          <Text form={form} field="maxTokens" label={t('Tokens per run')} placeholder={t('No limit')} />
          <Flag form={form} field="autoPauseOnMatch" label={t('Pause at the first catch')} />
        </Fold>
        <Fold title={t('Thresholds')} open>
          <div class="pair">
            <Text form={form} field="discardBelow" label={t('Discard below')} />
            <Text form={form} field="keepAbove" label={t('Keep above')} />
          </div>
          <SelfCheckPanel form={form} act={act} />
        </Fold>
        <Fold title={t('More Rules')}>
          <Text form={form} field="minOpenings" label={t('Votes before the score decides')} />
          <Text form={form} field="paragraphWindow" label={t('Paragraphs without a new-style phrase')} />
          <Rule
            form={form}
            field="discardChinese"
            label={t('Discard Chinese reasoning')}
            limit="chineseShare"
            limitLabel={t('Share of Chinese')}
          />
          <Rule
            form={form}
            field="discardAboveTps"
            label={t('Discard fast streams')}
            limit="maxTps"
            limitLabel={t('Chunks per second')}
          />
          <Rule
            form={form}
            field="discardBelowTtft"
            label={t('Discard quick starts')}
            limit="minTtft"
            limitLabel={t('Seconds to first reasoning')}
          />
          <div>
            <QuietButton icon="edit" onClick={() => void host.request('editProfile')}>
              {t('Edit Phrases')}
            </QuietButton>
          </div>
        </Fold>
        <Fold title={t('Storage')}>
          <Text form={form} field="folder" label={t('Folder')} />
          <Flag form={form} field="autoDelete" label={t('Delete discarded probes at once')} />
        </Fold>
        <Help />
      </div>
      <Footer form={form} state={state} act={act} />
    </aside>
  );
}

function Help(): JSX.Element {
  return (
    <Fold title={t('How Scout Works')}>
      <p>
        {t(
          'Providers roll a new model out to a share of conversations. Scout opens throwaway ones, reads their reasoning, and cancels those that sound like the old model.',
        )}
      </p>
      <p>{t('It judges writing style, so a catch is a guess and never proof.')}</p>
      <p>
        {t('A probe fades for three seconds before it is discarded. Hover or focus it to stop the fade.')}
      </p>
      <p>{t('Clear deletes the finished probes. Only Keep protects one from that.')}</p>
    </Fold>
  );
}

function revealProblems(pane: HTMLElement): void {
  const problems = [...pane.querySelectorAll('.problem')];
  for (const problem of problems) problem.closest('details')?.setAttribute('open', '');
  const field = problems[0]?.parentElement;
  field?.scrollIntoView({ block: 'nearest' });
  field?.querySelector<HTMLElement>('select, vscode-text-field, vscode-text-area, vscode-checkbox')?.focus();
}
