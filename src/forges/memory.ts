import { createHash } from 'node:crypto';
import { type Clock, steadyTime, systemClock } from '../platform/clock';

interface Limits<T> {
  /** The most that all values together may weigh. */
  capacity: number;
  /** By default each value weighs 1. */
  weigh?: (value: T) => number;
  lifetimeMs?: number;
}

/** A bounded cache, for what must outlive one `Forge` object. The value that was used longest ago goes first. */
export class Memory<T> {
  private readonly entries = new Map<string, { value: T; weight: number; expires: number }>();
  private weight = 0;

  constructor(
    private readonly limits: Limits<T>,
    private readonly clock: Clock = systemClock,
  ) {}

  get(key: string): T | undefined {
    const entry = this.entries.get(key);
    if (!entry || entry.expires <= steadyTime(this.clock)) return undefined;
    this.entries.delete(key);
    this.entries.set(key, entry);
    return entry.value;
  }

  set(key: string, value: T): T {
    const { capacity, weigh, lifetimeMs = Infinity } = this.limits;
    const weight = weigh?.(value) ?? 1;
    this.delete(key);
    this.entries.set(key, { value, weight, expires: steadyTime(this.clock) + lifetimeMs });
    this.weight += weight;
    for (const oldest of this.entries.keys()) {
      if (this.weight <= capacity) break;
      this.delete(oldest);
    }
    return value;
  }

  async recall(key: string, find: () => Promise<T>): Promise<T> {
    return this.get(key) ?? this.set(key, await find());
  }

  delete(key: string): void {
    this.weight -= this.entries.get(key)?.weight ?? 0;
    this.entries.delete(key);
  }
}

export function digest(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 20);
}
