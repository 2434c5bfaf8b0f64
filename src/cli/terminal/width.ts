/** Hangul, the CJK blocks, full-width forms and emoji take two cells of a terminal. */
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{1f300}-\u{1faff}\u{20000}-\u{3fffd}]|\p{Emoji_Presentation}/u;
const INVISIBLE = /[\p{Mn}\p{Cf}]/u;

// `Intl.Segmenter` would be more exact, but takes as long to start as the rest of a table.
function cellsOf(character: string): number {
  if (character <= '~') return 1;
  if (INVISIBLE.test(character)) return 0;
  return WIDE.test(character) ? 2 : 1;
}

export function widthOf(text: string): number {
  return Array.from(text, cellsOf).reduce((sum, cells) => sum + cells, 0);
}

/** Cuts between whole characters, and marks the cut. */
export function clip(text: string, most: number): string {
  if (widthOf(text) <= most) return text;
  let used = 0;
  const kept = Array.from(text).filter((character) => (used += cellsOf(character)) < most);
  return `${kept.join('')}…`;
}
