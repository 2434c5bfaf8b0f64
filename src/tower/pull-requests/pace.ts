import { ForgeError } from '../../forges/forge';

const MINUTE_MS = 60_000;

/** How long to leave a forge alone after a failure: what it asks for, or else the time allowed for ten requests. */
export function restAfter(failure: unknown, perMinute: number): number {
  return (failure instanceof ForgeError ? failure.retryAfterMs : undefined) ?? (10 * MINUTE_MS) / perMinute;
}

/** One question that the host asks again and again. */
export interface Look {
  /** The same for the same question. */
  key: string;
  /** How often, counted in the time that the limit allows for one request. */
  every: number;
  /** The requests that it takes while there is no news. */
  cost: number;
  /** Goes before all others that are due. */
  isUrgent?: boolean;
}

/** Decides which look is next, and when, so that no minute without news holds more requests than the limit. */
export class Pace {
  private readonly lastTaken = new Map<string, number>();
  /** When each request of the last minute was answered. */
  private recent: number[] = [];
  private restsUntil = -Infinity;

  /** `at` may be later than now. Undefined where there is nothing to look at. */
  next<T extends Look>(
    looks: readonly T[],
    perMinute: number,
    now: number,
  ): { look: T; at: number } | undefined {
    const keys = new Set(looks.map(({ key }) => key));
    for (const key of this.lastTaken.keys()) if (!keys.has(key)) this.lastTaken.delete(key);
    const earliest = Math.max(now, this.restsUntil);
    const dueAt = ({ key, every }: Look): number =>
      (this.lastTaken.get(key) ?? 0) + (every * MINUTE_MS) / perMinute;
    for (const { key } of looks) if (!this.lastTaken.has(key)) this.lastTaken.set(key, now);

    const inOrder = looks.toSorted((a, b) => dueAt(a) - dueAt(b));
    const look = inOrder.find((each) => each.isUrgent && dueAt(each) <= earliest) ?? inOrder[0];
    return look && { look, at: Math.max(earliest, dueAt(look), this.hasRoomAt(look.cost, perMinute)) };
  }

  /** Call it when a look has ended, with the requests that it really took. */
  took({ key, cost }: Look, requests: number, perMinute: number, now: number): void {
    this.lastTaken.set(key, now);
    this.recent = [
      ...this.recent.filter((at) => at >= now - MINUTE_MS),
      ...Array<number>(requests).fill(now),
    ];
    // Spread out, since a burst would use up the minute and leave the urgent look waiting.
    this.rest((Math.min(requests, cost) * MINUTE_MS) / perMinute, now);
  }

  rest(durationMs: number, now: number): void {
    this.restsUntil = Math.max(this.restsUntil, now + durationMs);
  }

  private hasRoomAt(cost: number, perMinute: number): number {
    const mustExpire = this.recent.at(-Math.max(perMinute - cost, 0) - 1);
    return mustExpire === undefined ? -Infinity : mustExpire + MINUTE_MS + 1;
  }
}
