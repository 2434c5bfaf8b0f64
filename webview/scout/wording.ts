import type { AttemptView, Judgement, ScoutState, Status } from '../../src/scout/wire';
import { t } from '../shared/l10n';

export type Tone = 'good' | 'bad' | 'busy' | 'wary' | 'plain';

interface Looks {
  label: string;
  icon: string;
  tone: Tone;
}

const STATUSES: Record<Status, Looks> = {
  starting: { label: t('Starting'), icon: 'loading', tone: 'busy' },
  streaming: { label: t('Reading'), icon: 'loading', tone: 'busy' },
  'kept-streaming': { label: t('Kept, still answering'), icon: 'loading', tone: 'good' },
  'pending-discard': { label: t('About to be discarded'), icon: 'history', tone: 'wary' },
  discarding: { label: t('Discarding'), icon: 'loading', tone: 'plain' },
  stopping: { label: t('Stopping'), icon: 'loading', tone: 'plain' },
  kept: { label: t('Caught'), icon: 'pass-filled', tone: 'good' },
  pinned: { label: t('Kept by you'), icon: 'pinned', tone: 'good' },
  discarded: { label: t('Discarded'), icon: 'circle-slash', tone: 'plain' },
  stopped: { label: t('Stopped'), icon: 'debug-stop', tone: 'plain' },
  finished: { label: t('Finished'), icon: 'circle-large', tone: 'plain' },
  error: { label: t('Failed'), icon: 'error', tone: 'bad' },
};

export function looksOf({ status, held, unsaved }: AttemptView): Looks {
  if (unsaved) return { label: t('Keep not saved yet'), icon: 'warning', tone: 'wary' };
  return held && status === 'pending-discard' ? { ...STATUSES[status], label: t('Held') } : STATUSES[status];
}

export function nameOf({ title, number }: AttemptView): string {
  if (title === `Scout catch ${number}`) return t('Scout catch {0}', number);
  return title ?? t('Probe {0}', number);
}

export function reasonOf({ verdict, reason }: Pick<AttemptView, 'verdict' | 'reason'>): string | undefined {
  const isOld = verdict === 'old';
  const reasons: Record<Judgement['reason'], string> = {
    decisive: isOld ? t('Decisive old-style phrase') : t('Decisive new-style opening'),
    score: isOld ? t('Low score') : t('High score'),
    chinese: t('Reasons in Chinese'),
    ttft_fast: t('Began too soon'),
    tps: t('Streams too fast'),
    window: t('No new-style phrase'),
    ended: t('Ended undecided'),
    shape: t('Even paragraphs and a stall'),
    empty: t('No reasoning'),
    stopped: t('No verdict'),
    failed: t('No verdict'),
  };
  return reason ? reasons[reason] : undefined;
}

export function runLabel({ running, pausedBy, launched, active }: ScoutState): string {
  if (running) return t('Running');
  switch (pausedBy) {
    case 'user':
      return t('Paused');
    case 'cap':
      return active > 0 ? t('Finishing the last probes') : t('Reached the cap');
    case 'match':
      return t('Paused at a catch');
    case 'failures':
      return t('Paused after three failures');
    case null:
      return launched > 0 ? t('Stopped') : t('Ready');
  }
}

export const formatScore = (score: number | null): string => score?.toFixed(2) ?? '–';
