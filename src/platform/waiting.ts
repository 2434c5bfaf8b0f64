import { type Clock, systemClock } from './clock';
import { whenAborted } from './events';
import type { Phrase } from './phrase';

/**
 * `wait` marks a line that explains a delay. It is shown even where ordinary progress is not.
 * A `warning` cannot wait for the result, and the next line must not replace it.
 */
export type OnProgress = (text: string, kind?: 'wait' | { warning: Phrase }) => void;

/** Whoever waits for a lock or for the host. */
export interface Waiter {
  /** Ends the wait. */
  signal?: AbortSignal;
  /** Is told what the wait is for, once it has lasted two seconds. */
  onProgress?: OnProgress;
}

const SILENCE_MS = 2000;

/**
 * Starts the notices of a wait: after two seconds the waiter hears what `describe` says, and again whenever
 * that changes. Returns the function to call when the wait is over.
 */
export function announceWait(
  { onProgress }: Waiter,
  describe: () => string | undefined | Promise<string | undefined>,
  clock: Clock = systemClock,
): () => void {
  if (!onProgress) return () => undefined;
  let isOver = false;
  let said: string | undefined;
  const say = async (): Promise<void> => {
    const text = await describe();
    if (isOver || text === undefined || text === said) return;
    said = text;
    onProgress(text, 'wait');
  };
  const look = (): void => {
    cancelTimer = clock.after(SILENCE_MS, look);
    // What keeps the wait from being described also fails the wait itself, which reports it.
    say().catch(() => undefined);
  };
  let cancelTimer = clock.after(SILENCE_MS, look);
  return () => {
    cancelTimer();
    // Front ends show the latest line, which must not go on saying that the call waits.
    if (!isOver && said !== undefined) onProgress('No longer waiting');
    isOver = true;
  };
}

/** Waits for the promise, or until the signal aborts. Says whether the promise settled first. */
export function settlesBeforeAbort(promise: Promise<unknown>, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const stopListening = whenAborted(signal, () => resolve(false));
    void Promise.allSettled([promise]).then(() => {
      stopListening();
      resolve(true);
    });
  });
}
