import { phrase, type Phrase } from '../../platform/phrase';
import { printable } from '../../platform/text';
import type { Message } from '../model/records';
import { describeCall } from './calls';
import type { TranscriptEntry } from './entries';
import type { Item, Notice } from './items';
import { deliversMail, letterOf } from './letters';
import { pair, type Paired } from './pairing';
import { relativeTo, type Tidy } from './paths';

/** What is known of a conversation beside its entries. */
export interface Setting {
  worktree?: string;
  /** Only then may a call still get its result. */
  isAtWork?: boolean;
  /** The messages to the agent, oldest first, and what the unread ones wait for. */
  mail?: { messages: readonly Message[]; waiting: Phrase };
}

/** Notices are stored in English. These are the ones that can be translated. */
const NOTICES = [phrase('Interrupted.'), phrase('It went on by itself.')];

/** Turns stored entries into what a person reads. */
export function readable(entries: readonly TranscriptEntry[], setting: Setting = {}): Item[] {
  const { worktree, isAtWork = false, mail } = setting;
  const tidy = relativeTo([worktree ?? [], ...entries.map(worktreeIn)].flat());
  const letters = mail?.messages.map((message) => letterOf(message, mail.waiting, tidy)) ?? [];
  const counts = new Map<string, number>();
  const items: Item[] = [];
  for (const paired of pair(entries, isAtWork)) {
    const { at, kind, text } = paired.entry;
    // Not its place in the list, which changes as the start of a long transcript is left out.
    const moment = `${at} ${kind}`;
    const count = counts.get(moment) ?? 0;
    counts.set(moment, count + 1);
    while (letters[0] && letters[0].at <= at) items.push(...letters.splice(0, 1));
    const isEmpty = !paired.exchange && text.trim() === '';
    if (isEmpty || (kind === 'prompt' && deliversMail(text, mail?.messages ?? []))) continue;
    items.push(itemOf(paired, { id: `${moment} ${count}`, at }, tidy));
  }
  return [...items, ...letters];
}

function itemOf({ entry, exchange }: Paired, place: Pick<Item, 'id' | 'at'>, tidy: Tidy): Item {
  const { kind, text, isDropped } = entry;
  if (exchange) return { ...place, kind: 'call', ...describeCall(exchange, tidy) };
  if (kind === 'notice') return { ...place, kind, ...noticeOf(entry, tidy) };
  const speech = kind === 'prompt' || kind === 'reasoning' ? kind : 'answer';
  // A briefing says where the worktree is, which "." would not.
  const shown = kind === 'prompt' ? printable(text) : tidy(text);
  return { ...place, kind: speech, text: shown.trim(), ...(isDropped && { isDropped }) };
}

function noticeOf({ text, retry, isError }: TranscriptEntry, tidy: Tidy): Pick<Notice, 'text' | 'tone'> {
  if (retry) {
    return { tone: 'retry', text: phrase('The request failed, and is tried again: {0}', tidy(retry.reason)) };
  }
  return {
    tone: isError ? 'error' : 'info',
    text: NOTICES.find(({ template }) => template === text) ?? tidy(text),
  };
}

/** In earlier transcripts only the briefing names it. */
function worktreeIn({ kind, text, cwd }: TranscriptEntry): string[] {
  const named =
    cwd ??
    (kind === 'prompt' ? /^# Mission .*\n\n(?:You are .*\n)?Worktree: (.+)/.exec(text)?.[1] : undefined);
  return named === undefined ? [] : [named];
}
