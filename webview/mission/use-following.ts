import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const NEAR_END_PX = 24;

interface Following<Box> {
  scroller: RefObject<Box | null>;
  isFollowing: boolean;
  follow: () => void;
}

/** Keeps a growing box scrolled to its end, until the reader scrolls up or opens something in it. */
export function useFollowing<Box extends HTMLElement>(): Following<Box> {
  const scroller = useRef<Box>(null);
  const [isFollowing, setFollowing] = useState(true);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return undefined;
    const keepUp = (): void => {
      if (isFollowing) box.scrollTop = box.scrollHeight;
    };
    const measure = (): void =>
      setFollowing(box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX);
    keepUp();
    const resizes = new ResizeObserver(keepUp);
    resizes.observe(box);
    box.addEventListener('scroll', measure);
    box.addEventListener('toggle', measure, true);
    return () => {
      resizes.disconnect();
      box.removeEventListener('scroll', measure);
      box.removeEventListener('toggle', measure, true);
    };
  });

  return { scroller, isFollowing, follow: () => setFollowing(true) };
}
