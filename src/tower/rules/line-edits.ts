/** The text that takes the place of a file's lines from `start` to just before `end`. Lines count from 0. */
export interface LineEdit {
  start: number;
  end: number;
  text: string;
}

/**
 * What git's merge makes of two sets of edits to the same lines. Edits that overlap or touch conflict, unless both
 * sides come to the same text. Undefined where they come to it by different edits, which git sometimes accepts.
 */
export function editsConflict(
  original: readonly string[],
  ours: readonly LineEdit[],
  theirs: readonly LineEdit[],
): boolean | undefined {
  let isSure = true;
  for (const region of touchingEdits([...ours, ...theirs])) {
    if (region.edits.length === 1) continue;
    const [first, second] = [ours, theirs].map((side) =>
      edited(original, { ...region, edits: side.filter((edit) => isWithin(region, edit)) }),
    );
    if (first !== second) return true;
    isSure &&= region.edits.every(({ start, end }) => start === region.start && end === region.end);
  }
  return isSure ? false : undefined;
}

interface Region {
  start: number;
  end: number;
  edits: LineEdit[];
}

function isWithin(region: Region, { start, end }: LineEdit): boolean {
  return start >= region.start && end <= region.end;
}

function touchingEdits(edits: LineEdit[]): Region[] {
  const regions: Region[] = [];
  for (const edit of edits.sort((a, b) => a.start - b.start)) {
    const last = regions.at(-1);
    if (last && edit.start <= last.end) {
      last.end = Math.max(last.end, edit.end);
      last.edits.push(edit);
    } else regions.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return regions;
}

function edited(original: readonly string[], { start, end, edits }: Region): string {
  let [text, position] = ['', start];
  for (const edit of edits) {
    text += original.slice(position, edit.start).join('') + edit.text;
    position = edit.end;
  }
  return text + original.slice(position, end).join('');
}
