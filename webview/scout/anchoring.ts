/** Where a list is scrolled to, and the blank space added at its ends to let it be there. */
export interface Placement {
  scrollTop: number;
  padTop: number;
  padBottom: number;
}

interface Sizes {
  /** Without the added space. */
  content: number;
  viewport: number;
}

/** The placement that undoes `drift`, the distance by which the held card has moved down the screen. */
export function counterDrift(now: Placement, drift: number, { content, viewport }: Sizes): Placement {
  const offset = now.scrollTop - now.padTop + drift;
  if (offset <= 0) return { scrollTop: 0, padTop: Math.abs(offset), padBottom: 0 };
  return { scrollTop: offset, padTop: 0, padBottom: Math.max(0, offset + viewport - content) };
}
