import type { AttemptView, Judgement, Label, SampleView, ScoutState, Status } from '../../src/scout/wire';
import { formatNumber, t } from '../shared/l10n';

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
  recorded: { label: t('Recorded'), icon: 'record', tone: 'plain' },
  stopped: { label: t('Stopped'), icon: 'debug-stop', tone: 'plain' },
  finished: { label: t('Finished'), icon: 'circle-large', tone: 'plain' },
  error: { label: t('Failed'), icon: 'error', tone: 'bad' },
};

/** A pause between two chunks is shorter than this. */
const SILENCE_MS = 10_000;

export function looksOf(card: AttemptView): Looks {
  const { status } = card;
  const looks = STATUSES[status];
  if (card.unsaved) return { label: t('Keep not saved yet'), icon: 'warning', tone: 'wary' };
  if (card.cutOff && card.protected && !card.live) {
    return { label: t('Kept, cut off'), icon: 'debug-disconnect', tone: 'wary' };
  }
  if (card.formerlyKept && status === 'finished') return { ...looks, label: t('No longer kept') };
  if (card.held && status === 'pending-discard') return { ...looks, label: t('Held') };
  return status === 'streaming' && !card.preview ? { ...looks, label: t('No reasoning yet') } : looks;
}

/** What a live probe is waiting for, in place of its status. */
export function delayOf({ status, retrying, silentSince }: AttemptView, now: number): string | undefined {
  if (silentSince === null || !['starting', 'streaming', 'kept-streaming'].includes(status)) return undefined;
  if (retrying !== null) return t('Waiting to retry');
  const silence = now - silentSince;
  return silence < SILENCE_MS ? undefined : t('Silent for {0} s', Math.floor(silence / 1000));
}

export function canBeHeld({ status }: AttemptView): boolean {
  return status !== 'discarded' && status !== 'discarding' && status !== 'recorded';
}

/** Why a phrase or a word is highlighted. */
export function meaningOf(side: Label, { baseline }: AttemptView): string {
  if (baseline) return t('Unusual for the baseline');
  return side === 'old' ? t('Old style') : t('New style');
}

/** With the name of its probe, while that has a card. */
export function sampleName({ id, name }: SampleView, cards: AttemptView[]): string {
  const card = cards.find((candidate) => candidate.id === id);
  return card ? `${nameOf(card)}: ${name}` : name;
}

export function nameOf({ title, number }: AttemptView): string {
  if (title === `Scout catch ${number}`) return t('Scout catch {0}', number);
  return title ?? t('Probe {0}', number);
}

export function reasonOf(
  card: Pick<AttemptView, 'verdict' | 'reason'> & Partial<AttemptView>,
): string | undefined {
  const { verdict, reason, baseline } = card;
  const isOld = verdict === 'old';
  if (baseline && reason === 'score') return isOld ? t('Like the baseline') : t('Differs from the baseline');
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

export function runLabel({ running, pausedBy, launched, active, purpose, warning }: ScoutState): string {
  if (running) return purpose === 'baseline' ? t('Recording a baseline') : t('Running');
  switch (pausedBy) {
    case 'user':
      return t('Paused');
    case 'cap':
      if (active > 0) return t('Finishing the last probes');
      return purpose === 'baseline' && !warning ? t('Baseline recorded') : t('Reached the cap');
    case 'match':
      return t('Paused at a catch');
    case 'failures':
      return t('Paused by failures');
    case null:
      return launched > 0 ? t('Stopped') : t('Ready');
  }
}

export const formatScore = (score: number | null): string => score?.toFixed(2) ?? '–';

export const formatZ = (z: number): string =>
  `z ${z
    .toFixed(1)
    .replace(/^-(?=0\.0)/, '')
    .replace('-', '−')}`;

/** An estimate has two digits that mean anything. */
export const formatTokens = (tokens: number): string => formatNumber(Number(tokens.toPrecision(2)));

export const formatShare = (share: number): string => `${Number((100 * share).toPrecision(2))}%`;
