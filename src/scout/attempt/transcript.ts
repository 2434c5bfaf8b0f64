import { LIMITS } from '../../platform/limits';
import type { Detector } from '../detector';
import type { CatchRecord } from '../folder/catches';
import type { ConversationView } from '../wire';

type Entry = CatchRecord['entries'][number];

const PREVIEW_CHARS = 280;
/** An open conversation is sent whole with every poll. */
const SHOWN_CHARS = 100_000;

/** What was said in one probe. Past the limit, the rest is only in DSH's log. */
export class Transcript {
  readonly entries: Entry[] = [];
  /** The reasoning of the last try at the probe's prompt, which is what was judged. */
  judged?: Entry;
  preview = '';
  private prompts = 0;
  private room: number = LIMITS.reasoningBytes;

  constructor(entries: readonly Entry[] = []) {
    for (const { kind, text, dropped, cutOff } of entries) {
      this.add(kind, text);
      if (dropped !== undefined) this.dropTry(dropped);
      if (cutOff) this.markCutOff();
    }
  }

  add(kind: Entry['kind'], text: string): void {
    this.room -= Buffer.byteLength(text);
    if (text === '' || this.room < 0) return;
    const last = this.entries.at(-1);
    if (last?.kind === kind && kind !== 'prompt' && last.dropped === undefined) last.text += text;
    else this.entries.push({ kind, text });
    if (kind === 'prompt') this.prompts++;
    if (kind === 'reasoning' && this.prompts === 1) this.judged ??= this.entries.at(-1);
    if (this.entries.at(-1) === this.judged && this.preview.length < PREVIEW_CHARS) {
      this.preview += text.slice(0, PREVIEW_CHARS - this.preview.length);
    }
  }

  /** Sets aside what the model has said since the last prompt. A probe has no tools, so that is one request. */
  dropTry(reason: string): void {
    const prompt = this.entries.findLastIndex(({ kind }) => kind === 'prompt');
    for (const entry of this.entries.slice(prompt + 1)) entry.dropped ??= reason;
    if (this.judged?.dropped === undefined) return;
    this.judged = undefined;
    this.preview = '';
  }

  markCutOff(): void {
    const last = this.entries.at(-1);
    if (last && last.kind !== 'prompt' && last.dropped === undefined) last.cutOff = true;
  }

  view(detector?: Detector): ConversationView['entries'] {
    return this.entries.map((entry) => {
      const { text: whole, ...marks } = entry;
      const text = whole.slice(0, SHOWN_CHARS);
      const passages = entry === this.judged && detector ? detector.highlight(text) : [{ text }];
      return { ...marks, passages, shortened: text.length < whole.length };
    });
  }
}
