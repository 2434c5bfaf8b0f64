import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Action, Forecast, ScoutState } from '../../src/scout/wire';
import { Button, QuietButton } from '../shared/controls';
import { formatNumber, t } from '../shared/l10n';
import type { Form } from './use-form';
import { useMistakenClick } from './use-mistaken-click';
import type { Act } from './use-scout';
import { formatTokens } from './wording';

interface FooterProps {
  form: Form;
  state: ScoutState;
  forecast?: Forecast;
  act: Act;
}

export function Footer({ form, state, forecast, act }: FooterProps): JSX.Element {
  const [starting, setStarting] = useState(false);
  const isEdited = Object.keys(form.changes).length > 0 || state.settingsChanged;
  const canDelete = state.catalog?.canDelete !== false;
  const hasSpent = state.attempts.some((card) => !card.live && !card.protected);
  const send = (action: Action) => (): void => void act(action);

  const start = async (): Promise<void> => {
    if (starting) return;
    setStarting(true);
    form.showProblems((await act({ action: 'start', config: form.changes })).problems);
    setStarting(false);
  };
  // At the cap, Pause stays until the last probe ends.
  const isUnderWay = state.running || (state.pausedBy === 'cap' && state.active > 0);
  const isMistaken = useMistakenClick(isUnderWay);
  const canResume = state.paused && state.pausedBy !== 'cap' && !isEdited;
  const main = isUnderWay
    ? { label: t('Pause'), icon: 'debug-pause', run: send({ action: 'pause' }) }
    : canResume
      ? { label: t('Resume'), icon: 'debug-continue', run: send({ action: 'resume' }) }
      : { label: starting ? t('Starting') : t('Start'), icon: 'play', run: () => void start() };
  const canStop = starting || state.running || state.active > 0 || (state.paused && state.pausedBy !== 'cap');

  return (
    <div class="footer" role="group" aria-label={t('Run')}>
      {isEdited && isUnderWay && <p class="muted">{t('Changes apply to the next run.')}</p>}
      {forecast && !isUnderWay && !canResume && (
        <p
          class="muted cost"
          title={t('An estimate. A catch runs on to the end of its answer, and costs more.')}
        >
          {t(
            '{0} probes, about {1} tokens',
            formatNumber(forecast.run.probes),
            formatTokens(forecast.run.tokens),
          )}
        </p>
      )}
      <Button icon={main.icon} onClick={() => !isMistaken() && main.run()}>
        {main.label}
      </Button>
      <Button secondary disabled={!canStop} onClick={send({ action: 'force-stop' })}>
        {t('Force Stop')}
      </Button>
      <Button secondary disabled={!canDelete || !hasSpent} onClick={send({ action: 'clear' })}>
        {t('Clear')}
      </Button>
      <QuietButton
        disabled={!canDelete}
        onClick={send({ action: 'delete-all', folder: form.text('folder') })}
      >
        {t('Delete All…')}
      </QuietButton>
    </div>
  );
}
