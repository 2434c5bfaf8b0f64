import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { counterDrift } from './anchoring';

const NEAR_END_PX = 24;

interface Wish {
  /** The `data-id` of the element that must stay where it is on the screen. */
  anchor?: string;
  /** Whether to show what is added at the end, for a reader who is there already. */
  follow: boolean;
}

/**
 * Steers a scrolling element with one child. Call it in a component that also draws whatever lies above
 * that element: it measures while rendering, before any of it has changed.
 */
export function useScrolling({ anchor, follow }: Wish): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  const pads = useRef({ padTop: 0, padBottom: 0 });
  const scroller = ref.current;
  const anchorTop = (): number | undefined =>
    anchor === undefined
      ? undefined
      : scroller?.querySelector(`[data-id="${CSS.escape(anchor)}"]`)?.getBoundingClientRect().top;
  const topBefore = anchorTop();
  // Only the reader's own scrolling ends the following. Content that grew meanwhile does not.
  const reader = useRef({ scrollTop: 0, atEnd: true }).current;
  if (scroller) {
    const isNearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
    reader.atEnd = isNearEnd || (reader.atEnd && scroller.scrollTop === reader.scrollTop);
  }

  useLayoutEffect(() => {
    const content = scroller?.firstElementChild;
    if (!scroller || !(content instanceof HTMLElement)) return;
    const pad = ({ padTop, padBottom }: typeof pads.current): void => {
      pads.current = { padTop, padBottom };
      content.style.margin = `${padTop}px 0 ${padBottom}px`;
    };
    const topAfter = anchorTop();
    if (topBefore === undefined || topAfter === undefined) {
      pad({ padTop: 0, padBottom: 0 });
      if (follow && reader.atEnd) scroller.scrollTop = scroller.scrollHeight;
    } else if (topAfter !== topBefore) {
      const sizes = { content: content.getBoundingClientRect().height, viewport: scroller.clientHeight };
      const next = counterDrift(
        { scrollTop: scroller.scrollTop, ...pads.current },
        topAfter - topBefore,
        sizes,
      );
      pad(next);
      scroller.scrollTop = next.scrollTop;
    }
    reader.scrollTop = scroller.scrollTop;
  });
  return ref;
}
