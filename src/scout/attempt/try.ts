import { openingOf, READ_CHARS } from '../baseline/opening';
import { EnvelopeFilter } from '../classifier/envelope';
import type { Reading } from '../detector';

/** The reasoning of one request to the model. Where DSH asks again, a new try takes its place. */
export class Try {
  /** As much of the reasoning as a baseline uses, once all of that is there. */
  sample?: string;
  private readonly envelope = new EnvelopeFilter();
  private start = '';

  /** A probe that is only recorded has no reading. */
  constructor(readonly reading?: Reading) {}

  get isEmpty(): boolean {
    return this.start === '';
  }

  /** Returns the part of the chunk that is reasoning. */
  push(chunk: string, now: number): string {
    return this.take(this.envelope.push(chunk), now);
  }

  answerBegins(): void {
    if (this.isEmpty) return;
    this.sample ??= this.start;
    this.reading?.answerBegins();
  }

  finish(now: number): void {
    this.take(this.envelope.finish(), now);
    if (!this.isEmpty) this.sample ??= this.start;
    this.reading?.finish();
  }

  private take(text: string, now: number): string {
    if (text === '') return text;
    if (this.sample === undefined) {
      this.start += text;
      const opening = openingOf(this.start);
      if (opening.length === READ_CHARS) this.sample = opening.join('');
    }
    this.reading?.push(text, now);
    return text;
  }
}
