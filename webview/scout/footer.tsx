import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Action, ScoutState } from '../../src/scout/wire';
import { Button, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import type { Form } from './use-form';
import type { Act } from './use-scout';

export function Footer({ form, state, act }: { form: Form; state: ScoutState; act: Act }): JSX.Element {
  const [starting, setStarting] = useState(false);
  const isEdited = Object.keys(form.changes).length > 0;
  const canDelete = state.catalog?.canDelete !== false;
  const hasSpent = state.attempts.some((card) => !card.live && !card.protected);
  const send = (action: Action) => (): void => void act(action);

  const start = async (): Promise<void> => {
    if (starting) return;
    setStarting(true);
    form.showProblems((await act({ action: 'start', config: form.changes })).problems);
    setStarting(false);
  };
  // At the cap, Pause stays until the last probe ends: a click meant for it must not start a new run.
  const isFinishing = state.pausedBy === 'cap' && state.active > 0;
  const main =
    state.running || isFinishing
      ? { label: t('Pause'), icon: 'debug-pause', run: send({ action: 'pause' }) }
      : state.paused && state.pausedBy !== 'cap' && !isEdited
        ? { label: t('Resume'), icon: 'debug-continue', run: send({ action: 'resume' }) }
        : { label: starting ? t('Starting') : t('Start'), icon: 'play', run: () => void start() };
  const canStop = starting || state.running || state.active > 0 || (state.paused && state.pausedBy !== 'cap');

  return (
    <div class="footer" role="group" aria-label={t('Run')}>
      {isEdited && (state.running || isFinishing) && (
        <p class="muted">{t('Changes apply to the next run.')}</p>
      )}
      <Button icon={main.icon} onClick={main.run}>
        {main.label}
      </Button>
      <Button secondary disabled={!canStop} onClick={send({ action: 'force-stop' })}>
        {t('Force Stop')}
      </Button>
      <Button secondary disabled={!canDelete || !hasSpent} onClick={send({ action: 'clear' })}>
        {t('Clear')}
      </Button>
      <QuietButton disabled={!canDelete} onClick={send({ action: 'delete-all' })}>
        {t('Delete All…')}
      </QuietButton>
    </div>
  );
}
