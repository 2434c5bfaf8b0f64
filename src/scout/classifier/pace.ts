/** What the arrival of the chunks shows. A saved text has none of it. */
export interface Timing {
  stalled: boolean;
  secondsToFirst?: number;
  /** Absent until there is enough to measure. */
  chunksPerSecond?: number;
}

export const UNTIMED: Timing = { stalled: false };

const STALL_MS = 1400;
const CHARACTERS_BEFORE_STALL = 80;
const CHUNKS_FOR_RATE = 8;
const MS_FOR_RATE = 400;

export class Pace {
  private arrivals?: { first: number; last: number; chunks: number };
  private stalled = false;

  constructor(private readonly promptedAt: number) {}

  record(now: number, charactersBefore: number): void {
    const arrivals = (this.arrivals ??= { first: now, last: now, chunks: 0 });
    this.stalled ||= charactersBefore >= CHARACTERS_BEFORE_STALL && now - arrivals.last >= STALL_MS;
    arrivals.last = now;
    arrivals.chunks++;
  }

  get timing(): Timing {
    if (!this.arrivals) return UNTIMED;
    const { first, last, chunks } = this.arrivals;
    const measurable = chunks >= CHUNKS_FOR_RATE && last - first >= MS_FOR_RATE;
    return {
      stalled: this.stalled,
      secondsToFirst: (first - this.promptedAt) / 1000,
      chunksPerSecond: measurable ? (chunks * 1000) / (last - first) : undefined,
    };
  }
}
