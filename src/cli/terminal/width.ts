const ASCII = /^[ -~]*$/;
/** Hangul, the CJK blocks, full-width forms and emoji take two cells of a terminal. */
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{1f1e6}-\u{1faff}\u{20000}-\u{3fffd}]|\p{Emoji_Presentation}|\ufe0f/u;

let segmenter: Intl.Segmenter | undefined;

function cellsOf(text: string): { character: string; width: number }[] {
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => ({
    character: segment,
    width: WIDE.test(segment) ? 2 : 1,
  }));
}

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : cellsOf(text).reduce((sum, { width }) => sum + width, 0);
}

/** Cuts between whole characters, and marks the cut. */
export function clip(text: string, most: number): string {
  if (widthOf(text) <= most) return text;
  let used = 0;
  const kept = cellsOf(text).filter(({ width }) => (used += width) < most);
  return `${kept.map(({ character }) => character).join('')}…`;
}
