import { LIMITS } from '../../platform/limits';
import type { Phrases } from '../classifier/phrases';
import type { CatchRecord } from '../folder/catches';
import type { ConversationView } from '../wire';

type Entry = CatchRecord['entries'][number];

const PREVIEW_CHARS = 280;
/** An open conversation is sent whole with every poll. */
const SHOWN_CHARS = 100_000;

/** What was said in one probe. Past the limit, the rest is only in DSH's log. */
export class Transcript {
  readonly entries: Entry[] = [];
  /** The reasoning that answered the probe's prompt, which is what was classified. */
  judged?: Entry;
  preview = '';
  private prompts = 0;
  private room: number = LIMITS.reasoningBytes;

  constructor(entries: readonly Entry[] = []) {
    for (const { kind, text } of entries) this.add(kind, text);
  }

  add(kind: Entry['kind'], text: string): void {
    this.room -= Buffer.byteLength(text);
    if (text === '' || this.room < 0) return;
    const last = this.entries.at(-1);
    if (last?.kind === kind && kind !== 'prompt') last.text += text;
    else this.entries.push({ kind, text });
    if (kind === 'prompt') this.prompts++;
    if (kind === 'reasoning' && this.prompts === 1) this.judged ??= this.entries.at(-1);
    if (this.entries.at(-1) === this.judged && this.preview.length < PREVIEW_CHARS) {
      this.preview += text.slice(0, PREVIEW_CHARS - this.preview.length);
    }
  }

  view(phrases: Phrases): ConversationView['entries'] {
    return this.entries.map((entry) => {
      const text = entry.text.slice(0, SHOWN_CHARS);
      const passages = entry === this.judged ? phrases.highlight(text) : [{ text }];
      return { kind: entry.kind, passages, shortened: text.length < entry.text.length };
    });
  }
}
