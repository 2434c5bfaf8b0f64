import { useEffect, useState } from 'preact/hooks';
import type { PageEvent } from '../../src/views/pages/wire';
import { messageOf } from './errors';

/** A streaming agent changes its transcript faster than anyone reads. */
const PAUSE_MS = 150;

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
        const next = await ask().then(
          (value) => ({ value, error: undefined }),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        if (state.isOver) return;
        setAnswer((last) => ({ ...last, ...next }));
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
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
