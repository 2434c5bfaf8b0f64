import { setImmediate as settle } from 'node:timers/promises';

/** A clock that moves only when told to. Promises settle between timers, as they would in real time. */
export class FakeClock {
  private timers = new Set<{ at: number; action: () => void }>();

  constructor(private time = Date.UTC(2026, 0, 1)) {}

  get hasTimers() {
    return this.timers.size > 0;
  }

  now() {
    return this.time;
  }

  after(delayMs: number, action: () => void) {
    const timer = { at: this.time + delayMs, action };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  async advance(ms: number) {
    const end = this.time + ms;
    for (;;) {
      await settle();
      const [next] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.delete(next);
      this.time = Math.max(this.time, next.at);
      next.action();
    }
    this.time = end;
  }
}
