import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

export interface Scroll {
  left: number;
  top: number;
}

/**
 * Scrolls an element to `start` when it appears and when `inputs` change, and reports where the person scrolls it.
 * A page is laid out in steps and its content may shrink for a while, so the place is taken up again as room comes.
 */
export function useKeptScroll<Box extends HTMLElement>(
  start: () => Scroll | undefined,
  onScroll: (place: Scroll) => void,
  inputs: unknown[] = [],
): RefObject<Box | null> {
  const ref = useRef<Box>(null);
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return undefined;
    let wanted = start() ?? { left: 0, top: 0 };
    const follow = (): void => {
      const isAsNearAsCanBe =
        Math.abs(box.scrollLeft - Math.min(wanted.left, box.scrollWidth - box.clientWidth)) < 1 &&
        Math.abs(box.scrollTop - Math.min(wanted.top, box.scrollHeight - box.clientHeight)) < 1;
      if (!isAsNearAsCanBe) onScroll((wanted = { left: box.scrollLeft, top: box.scrollTop }));
    };
    const resizing = new ResizeObserver(() => box.scrollTo(wanted));
    for (const element of [box, ...box.children]) resizing.observe(element);
    box.addEventListener('scroll', follow);
    box.scrollTo(wanted);
    return () => {
      resizing.disconnect();
      box.removeEventListener('scroll', follow);
    };
  }, inputs);
  return ref;
}
