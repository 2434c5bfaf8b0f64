import { useLayoutEffect, useRef } from 'preact/hooks';

const MISTAKEN_CLICK_MS = 600;

/**
 * For a button that can turn, also by itself, from something harmless into something that spends or lets go.
 * The function that it returns tells whether a click was meant for what the button said a moment ago.
 */
export function useMistakenClick(isHarmless: boolean): () => boolean {
  const turnedAt = useRef(-Infinity);
  useLayoutEffect(() => {
    if (!isHarmless) return undefined;
    return () => (turnedAt.current = performance.now());
  }, [isHarmless]);
  return () => !isHarmless && performance.now() - turnedAt.current < MISTAKEN_CLICK_MS;
}
