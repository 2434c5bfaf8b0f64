import type { JSX } from 'preact';
import type { Forecast, ScoutState } from '../../src/scout/wire';
import { Banner, Button } from '../shared/controls';
import { t, translateMessage } from '../shared/l10n';
import { host } from './host';
import type { Form } from './use-form';
import type { ScoutLink } from './use-scout';

interface ErrorProps {
  error: string;
  needsSetUp: boolean;
  onDismiss?: () => void;
}

export function ErrorBanner({ error, needsSetUp, onDismiss }: ErrorProps): JSX.Element {
  const action = needsSetUp && (
    <Button onClick={() => void host.request('setUpDsh')}>{t('Set Up DSH')}</Button>
  );
  return (
    <Banner kind="error" action={action} onDismiss={onDismiss}>
      {translateMessage(error)}
    </Banner>
  );
}

export function Notices({
  link,
  state,
  form,
  forecast,
}: {
  link: ScoutLink;
  state: ScoutState;
  form: Form;
  forecast?: Forecast;
}): JSX.Element {
  const { refusal } = link;
  const canDelete = state.catalog?.canDelete !== false;
  // Orphans are counted in the saved folder, which the form may no longer name.
  const canSweep = canDelete && state.orphans > 0 && (forecast?.folder ?? state.folder) === state.folder;
  const sweep = (
    <Button secondary onClick={() => void link.act({ action: 'reap' })}>
      {t('Sweep')}
    </Button>
  );
  return (
    <div class="notices">
      {refusal && refusal.error !== state.lastError && (
        <ErrorBanner {...refusal} onDismiss={link.dismissRefusal} />
      )}
      {state.lastError && <ErrorBanner error={state.lastError} needsSetUp={state.needsSetUp} />}
      {state.warning && <Banner kind="warning">{translateMessage(state.warning)}</Banner>}
      {state.attempts.some(({ unsaved }) => unsaved) && (
        <Banner kind="warning">
          {t('A Keep is not saved yet. Leave this window open: Scout protects the probe and tries again.')}
        </Banner>
      )}
      {state.busyElsewhere && !refusal && (
        <Banner kind="warning">
          {t('Another window is using this folder. Stop Scout there, or choose another folder.')}
        </Banner>
      )}
      {!canDelete && (
        <Banner kind="warning">
          {t('This DSH cannot delete conversations, so every probe stays in its history.')}
        </Banner>
      )}
      {state.launched === 0 && (
        <Banner kind="info">
          {t(
            'Each probe is a real conversation and spends tokens on your account. A run pauses at its cap of {0} probes.',
            form.text('maxProbes'),
          )}
        </Banner>
      )}
      {canSweep && (
        <Banner kind="info" action={sweep}>
          {state.orphans === 1
            ? t('1 earlier probe is still on disk, with no card and no Keep. Sweep deletes it.')
            : t(
                '{0} earlier probes are still on disk, with no card and no Keep. Sweep deletes them.',
                state.orphans,
              )}
        </Banner>
      )}
    </div>
  );
}
