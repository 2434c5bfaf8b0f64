import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ScoutState } from '../../src/scout/wire';
import { Banner, Fold } from '../shared/controls';
import { t, translateMessage } from '../shared/l10n';
import { BaselinePanel, RecordBaseline } from './baseline-panel';
import { Choice, Flag, ModelFields, Text } from './fields';
import { Footer } from './footer';
import { PHRASE_FIELDS, PhrasesPanel } from './phrases-panel';
import type { LatestForecast } from './use-forecast';
import type { Form } from './use-form';
import type { Act } from './use-scout';

interface PaneProps {
  form: Form;
  state: ScoutState;
  forecast: LatestForecast;
  act: Act;
}

const DETECTORS = [
  { value: 'phrases', label: t('Phrases of a past rollout') },
  { value: 'baseline', label: t("A baseline of today's model") },
];

export function SettingsPane({ form, state, forecast, act }: PaneProps): JSX.Element {
  const { latest, current } = forecast;
  const pane = useRef<HTMLDivElement>(null);
  const problemsShown = useRef(form.problems);
  useEffect(() => {
    const isNew = form.problems.some((problem) => !problemsShown.current.includes(problem));
    problemsShown.current = form.problems;
    if (isNew && pane.current) revealProblems(pane.current);
  }, [form.problems]);
  const fieldless = form.problems.find(({ field }) => field === 'allowAgentControl');
  // A wrong value stops a run by either detector, so its field must be there to correct.
  const hasBeenWrong = useRef(false);
  hasBeenWrong.current ||= form.problems.some(({ field }) => PHRASE_FIELDS.includes(field));
  const usesBaseline = form.text('detector') === 'baseline';
  const showsPhrases = !usesBaseline || hasBeenWrong.current;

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
        {latest?.warning && <Banner kind="warning">{translateMessage(latest.warning)}</Banner>}
        <Choice form={form} field="detector" label={t('Judge by')} options={DETECTORS} />
        {(usesBaseline || form.problems.some(({ field }) => field === 'sensitivity')) && (
          <BaselinePanel form={form} state={state} forecast={latest} act={act} />
        )}
        <RecordBaseline form={form} state={state} forecast={current} act={act} />
        <Fold title={t('Limits')} open>
          <div class="pair">
            <Text form={form} field="maxProbes" label={t('Probes per run')} />
            <Text form={form} field="concurrency" label={t('At once')} />
          </div>
          <Text form={form} field="maxTokens" label={t('Tokens per run')} placeholder={t('No limit')} />
          <Flag form={form} field="autoPauseOnMatch" label={t('Pause at the first catch')} />
        </Fold>
        {showsPhrases && <PhrasesPanel form={form} state={state} stamp={latest?.stamp} act={act} />}
        <Fold title={t('Storage')}>
          <Text form={form} field="folder" label={t('Folder')} />
          <Flag form={form} field="autoDelete" label={t('Delete discarded probes at once')} />
        </Fold>
        <Help />
      </div>
      <Footer form={form} state={state} forecast={current} act={act} />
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
      <p>
        {t(
          'The phrases fit one past rollout. To find the next, record a baseline of how the model reasons today, and Scout keeps the probes that differ from it.',
        )}
      </p>
      <p>{t('It judges writing style, so a catch is a guess and never proof.')}</p>
      <p>
        {t(
          'A probe fades for three seconds before it is discarded. Hover, focus or open it to stop the fade.',
        )}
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
