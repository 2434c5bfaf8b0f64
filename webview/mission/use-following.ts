import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const NEAR_END_PX = 24;

/** The child that is being read, by its `data-id`, and how far below the top of the box it starts. */
export interface ReadingPlace {
  id: string;
  offset: number;
}

interface Following<Box> {
  scroller: RefObject<Box | null>;
  isFollowing: boolean;
  setFollowing: (isFollowing: boolean) => void;
}

interface Options {
  start?: ReadingPlace;
  /** Gets no place while the box follows its end. */
  onMove?: (place?: ReadingPlace) => void;
}

/**
 * Keeps a growing box scrolled to its end, until the reader scrolls up or selects something. From then on it keeps
 * what is being read where it is, whatever grows above or below. The box must be the offset parent of its children.
 */
export function useFollowing<Box extends HTMLElement>({ start, onMove }: Options = {}): Following<Box> {
  const scroller = useRef<Box>(null);
  const [, redraw] = useState(!start);
  // Not state: a scroll must count at once, also against a render that is already under way.
  const now = useRef({ isFollowing: !start, start, top: 0, anchor: undefined as Anchor | undefined }).current;

  const note = (box: Box): void => {
    now.top = box.scrollTop;
    now.anchor = now.isFollowing ? undefined : anchorIn(box);
    const { id, top = 0 } = now.anchor ?? {};
    onMove?.(id === undefined ? undefined : { id, offset: top - now.top });
  };
  const setFollowing = (isFollowing: boolean): void => {
    redraw((now.isFollowing = isFollowing));
    const box = scroller.current;
    if (box && isFollowing) box.scrollTop = box.scrollHeight;
    if (box) note(box);
  };

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return undefined;
    const isAtEnd = (): boolean => box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
    const heed = (): void => {
      if (Math.abs(box.scrollTop - now.top) >= 1) redraw((now.isFollowing = isAtEnd()));
    };
    const keepPlace = (): void => {
      if (now.isFollowing) heed();
      const { anchor, start: wanted } = now;
      const child = childIn(box, (wanted ?? anchor)?.id);
      if (now.isFollowing) box.scrollTop = box.scrollHeight;
      else if (child && wanted) box.scrollTop = child.offsetTop - wanted.offset;
      else if (child && anchor && child.offsetTop !== anchor.top) {
        box.scrollTop += child.offsetTop - anchor.top;
      } else heed();
      now.start = undefined;
      note(box);
    };
    const onSelect = (): void => {
      const selection = getSelection();
      if (now.isFollowing && selection?.isCollapsed === false && box.contains(selection.anchorNode)) {
        setFollowing(false);
      }
    };
    const onScroll = (): void => {
      heed();
      note(box);
    };
    keepPlace();
    const resizes = new ResizeObserver(keepPlace);
    resizes.observe(box);
    box.addEventListener('scroll', onScroll);
    document.addEventListener('selectionchange', onSelect);
    return () => {
      resizes.disconnect();
      box.removeEventListener('scroll', onScroll);
      document.removeEventListener('selectionchange', onSelect);
    };
  });

  return { scroller, isFollowing: now.isFollowing, setFollowing };
}

interface Anchor {
  id: string;
  top: number;
}

function childrenOf(box: HTMLElement): HTMLElement[] {
  return [...box.querySelectorAll<HTMLElement>(':scope > [data-id]')];
}

function childIn(box: HTMLElement, id?: string): HTMLElement | undefined {
  return id === undefined ? undefined : childrenOf(box).find((child) => child.dataset.id === id);
}

/** The one in sight that has the focus, or else the first that starts in the upper half. It may grow downwards. */
function anchorIn(box: HTMLElement): Anchor | undefined {
  const { scrollTop, clientHeight } = box;
  const inSight = childrenOf(box).filter(
    ({ offsetTop, offsetHeight }) =>
      offsetTop + offsetHeight > scrollTop && offsetTop < scrollTop + clientHeight,
  );
  const child =
    inSight.find((each) => each.contains(document.activeElement)) ??
    inSight.find(({ offsetTop }) => offsetTop >= scrollTop && offsetTop < scrollTop + clientHeight / 2) ??
    inSight[0];
  return child && { id: child.dataset.id ?? '', top: child.offsetTop };
}
