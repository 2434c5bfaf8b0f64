import { useEffect, useState } from 'preact/hooks';
import type { PageEvent } from '../../src/views/pages/wire';
import { messageOf } from './errors';

/** A streaming agent changes its transcript faster than anyone reads. */
const PAUSE_MS = 150;
/** A long transcript is slow to read, and the editor's host has other work. So a slow answer earns a longer pause. */
const PAUSES_PER_ANSWER = 3;
const LONGEST_PAUSE_MS = 1000;

interface Source<Value> {
  host: { onEvent(listener: (event: PageEvent) => void): () => void };
  event: PageEvent;
  ask: () => Promise<Value>;
}

/** Asks the panel now and after each such event, never twice at once. An error leaves the last value in place. */
export function useLive<Value>(
  { host, event, ask }: Source<Value>,
  inputs: unknown[] = [],
): { value?: Value; error?: string } {
  const [answer, setAnswer] = useState<{ value?: Value; error?: string }>({});
  useEffect(() => {
    const state = { isStale: true, isAsking: false, isOver: false };
    const follow = async (): Promise<void> => {
      state.isAsking = true;
      while (state.isStale) {
        state.isStale = false;
        const askedAt = performance.now();
        const next = await ask().then(
          (value) => ({ value, error: undefined }),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        if (state.isOver) return;
        setAnswer((last) => ({ ...last, ...next }));
        const pause = Math.min(PAUSES_PER_ANSWER * (performance.now() - askedAt), LONGEST_PAUSE_MS);
        await new Promise((resolve) => setTimeout(resolve, Math.max(pause, PAUSE_MS)));
      }
      state.isAsking = false;
    };
    const stopListening = host.onEvent((heard) => {
      if (heard !== event) return;
      state.isStale = true;
      if (!state.isAsking) void follow();
    });
    void follow();
    return () => {
      state.isOver = true;
      stopListening();
    };
  }, inputs);
  return answer;
}
