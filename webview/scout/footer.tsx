import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Action, ScoutState } from '../../src/scout/wire';
import { Button, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import type { Form } from './use-form';
import type { Act } from './use-scout';

/** Pause turns into Start or Resume, also by itself, and a click that was meant for it must not spend. */
const MISTAKEN_CLICK_MS = 600;

export function Footer({ form, state, act }: { form: Form; state: ScoutState; act: Act }): JSX.Element {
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
  const endedAt = useRef(-Infinity);
  useLayoutEffect(() => {
    if (!isUnderWay) return undefined;
    return () => (endedAt.current = performance.now());
  }, [isUnderWay]);
  const isMistaken = (): boolean => !isUnderWay && performance.now() - endedAt.current < MISTAKEN_CLICK_MS;
  const main = isUnderWay
    ? { label: t('Pause'), icon: 'debug-pause', run: send({ action: 'pause' }) }
    : state.paused && state.pausedBy !== 'cap' && !isEdited
      ? { label: t('Resume'), icon: 'debug-continue', run: send({ action: 'resume' }) }
      : { label: starting ? t('Starting') : t('Start'), icon: 'play', run: () => void start() };
  const canStop = starting || state.running || state.active > 0 || (state.paused && state.pausedBy !== 'cap');

  return (
    <div class="footer" role="group" aria-label={t('Run')}>
      {isEdited && isUnderWay && <p class="muted">{t('Changes apply to the next run.')}</p>}
      <Button icon={main.icon} onClick={() => !isMistaken() && main.run()}>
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
