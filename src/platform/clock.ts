export interface Clock {
  /** The time of day. It jumps when someone sets the clock, so measure durations with `steadyTime`. */
  now(): number;
  /** Milliseconds that never jump. A clock that cannot be set needs none. */
  monotonic?(): number;
  /** Runs the action once after the delay, and returns a function that cancels it. */
  after(delayMs: number, action: () => void): () => void;
}

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, action) {
    const timer = setTimeout(action, Math.min(delayMs, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

/** For deadlines and durations. Only the difference of two readings means something. */
export function steadyTime(clock: Clock = systemClock): number {
  return clock.monotonic?.() ?? clock.now();
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}
