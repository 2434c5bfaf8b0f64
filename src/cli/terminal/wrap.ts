import stringWidth from 'string-width';

// eslint-disable-next-line no-control-regex -- the styles that a Screen has painted
const STYLE = /(\x1b\[\d+m)/;
const PLAIN = '\x1b[0m';
const graphemes = new Intl.Segmenter();

/** Breaks a screen's output into rows of at most so many cells. Each row has its own styles, so any may be shown alone. */
export function wrapped(text: string, width: number): string[] {
  const rows: string[] = [];
  let [row, used, style] = ['', 0, ''];
  const endRow = (): void => {
    rows.push(style ? row + PLAIN : row);
    [row, used] = [style, 0];
  };
  for (const part of text.replaceAll('\t', '    ').split(STYLE)) {
    if (STYLE.test(part)) {
      style = part === PLAIN ? '' : part;
      row += part;
      continue;
    }
    for (const [index, line] of part.split('\n').entries()) {
      if (index > 0) endRow();
      // Looking at each character is slow, and most lines fit.
      const pieces = used + stringWidth(line) <= width ? [line] : charactersOf(line);
      for (const piece of pieces) {
        const cells = stringWidth(piece);
        if (used > 0 && used + cells > width) endRow();
        row += piece;
        used += cells;
      }
    }
  }
  endRow();
  return rows;
}

function charactersOf(line: string): string[] {
  return /^[ -~]*$/.test(line)
    ? line.split('')
    : Array.from(graphemes.segment(line), ({ segment }) => segment);
}
