const BYTES_PER_TOKEN = 4;

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/** A provider reports usage only at the end, and never for a cancelled or dropped stream. This estimates the rest. */
export class TokenMeter {
  private promptBytes = 0;
  private unreportedBytes = 0;
  private hasReceived = false;
  private lastAsked = 0;

  constructor(private settled = 0) {}

  get total(): number {
    return this.settled + estimateTokens(this.unreportedBytes);
  }

  /** Negative where a report came in under the estimate. */
  sinceLastAsked(): number {
    const change = this.total - this.lastAsked;
    this.lastAsked = this.total;
    return change;
  }

  send(prompt: string): void {
    this.unreportedBytes = this.promptBytes = Buffer.byteLength(prompt);
    this.hasReceived = false;
  }

  receive(text: string): void {
    this.unreportedBytes += Buffer.byteLength(text);
    this.hasReceived = true;
  }

  /** The prompt is sent again. A request that was refused outright has cost nothing. */
  retry(): void {
    if (this.hasReceived) this.settle();
    this.unreportedBytes = this.promptBytes;
    this.hasReceived = false;
  }

  /** No report will come for the estimate so far, so a later one must not replace it. */
  settle(): void {
    this.report(estimateTokens(this.unreportedBytes));
  }

  report(tokens: number): void {
    this.settled += tokens;
    this.unreportedBytes = 0;
  }
}
