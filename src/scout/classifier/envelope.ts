const OPEN = '<signature>';
const CLOSE = '</signature>';

/** Drops the signature with which some providers open their reasoning, wherever the chunks are cut. */
export class EnvelopeFilter {
  private place: 'before' | 'inside' | 'after' | 'body' = 'before';
  /** Text that may yet turn out to be part of a tag. */
  private undecided = '';

  /** Returns the part of the chunk that is reasoning. */
  push(chunk: string): string {
    if (this.place === 'body') return chunk;
    let text = this.undecided + chunk;
    this.undecided = '';

    if (this.place === 'before') {
      text = text.trimStart();
      if (text.startsWith(OPEN)) this.place = 'inside';
      else if (OPEN.startsWith(text)) return this.withhold(text);
    }
    if (this.place === 'inside') {
      const close = text.indexOf(CLOSE);
      if (close < 0) return this.withhold(text.slice(-CLOSE.length));
      text = text.slice(close + CLOSE.length);
      this.place = 'after';
    }
    text = text.trimStart();
    if (text !== '') this.place = 'body';
    return text;
  }

  /** Returns a beginning that only looked like the tag. A signature that never closes is no reasoning. */
  finish(): string {
    const rest = this.place === 'before' ? this.undecided : '';
    this.undecided = '';
    return rest;
  }

  private withhold(text: string): '' {
    this.undecided = text;
    return '';
  }
}
