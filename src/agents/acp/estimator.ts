const CHARS_PER_TOKEN = 4;

/**
 * Guesses what an agent's requests to its model use. A request sends the whole context, so that is its size as
 * the agent reports it, or else the length of what has been said. Each method returns the tokens to add.
 */
export class Estimator {
  /** The last request that is known of, and the characters that have been added to the context since. */
  private context = { tokens: 0, chars: 0 };
  /** The size last reported for the request that is under way. */
  private currentSize?: number;
  private hasSizesThisTurn = false;

  constructor(private readonly sendsOneSizePerRequest = false) {}

  get lastRequest(): number {
    return this.context.tokens;
  }

  noteRequest(tokens: number): void {
    this.context = { tokens, chars: 0 };
  }

  noteText(text: string): void {
    this.context.chars += text.length;
  }

  /** An agent may send the size several times for one request. Then only the growth counts. */
  forSize(used: number): number {
    const counted = this.sendsOneSizePerRequest ? 0 : (this.currentSize ?? 0);
    this.noteRequest(used);
    this.currentSize = used;
    this.hasSizesThisTurn = true;
    return used - counted;
  }

  /** A tool's result ends a request. */
  forToolResult(): number {
    this.currentSize = undefined;
    return this.sendsOneSizePerRequest ? 0 : this.fromText();
  }

  forTurnEnd(): number {
    const tokens = this.fromText();
    this.currentSize = undefined;
    this.hasSizesThisTurn = false;
    return tokens;
  }

  /** A request that broke off. What it had said does not stay in the context. */
  forDropped(chars: number): number {
    const tokens = this.contextSize();
    this.context.chars = Math.max(0, this.context.chars - chars);
    return tokens;
  }

  private fromText(): number {
    return this.hasSizesThisTurn ? 0 : this.contextSize();
  }

  private contextSize(): number {
    return this.context.tokens + Math.ceil(this.context.chars / CHARS_PER_TOKEN);
  }
}
