const BYTES_PER_TOKEN = 4;

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/** The runtime reports usage only at the end of each try. Until then this estimates. */
export class TokenMeter {
  private unreportedBytes = 0;
  private lastAsked = 0;

  constructor(private reported = 0) {}

  get total(): number {
    return this.reported + estimateTokens(this.unreportedBytes);
  }

  /** Negative where a report came in under the estimate. */
  sinceLastAsked(): number {
    const change = this.total - this.lastAsked;
    this.lastAsked = this.total;
    return change;
  }

  estimate(text: string): void {
    this.unreportedBytes += Buffer.byteLength(text);
  }

  report(tokens: number): void {
    this.reported += tokens;
    this.unreportedBytes = 0;
  }
}
