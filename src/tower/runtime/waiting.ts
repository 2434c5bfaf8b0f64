import { steadyTime } from '../../platform/clock';
import type { Ledger } from '../store/ledger';
import type { Context } from './context';

// Some file systems report no changes, and a host that dies changes nothing on disk.
const LOOK_AGAIN_MS = 2000;

/** Resolves with the first answer that `look` gives, or with undefined at the deadline or on cancellation. */
export async function waitUntil<T>(
  { store, clock, signal }: Context,
  timeoutMs: number,
  look: (ledger: Ledger) => T | false | undefined,
): Promise<T | undefined> {
  const deadline = steadyTime(clock) + timeoutMs;
  let onChanged = (): void => undefined;
  const wake = (): void => onChanged();
  const subscription = store.onChange(wake);
  signal.addEventListener('abort', wake);
  try {
    for (;;) {
      const changed = new Promise<void>((resolve) => (onChanged = resolve));
      const answer = look(await store.read());
      if (answer !== undefined && answer !== false) return answer;
      const remaining = deadline - steadyTime(clock);
      if (remaining <= 0 || signal.aborted) return undefined;
      const cancelTimer = clock.after(Math.min(remaining, LOOK_AGAIN_MS), wake);
      await changed;
      cancelTimer();
    }
  } finally {
    subscription.dispose();
    signal.removeEventListener('abort', wake);
  }
}
