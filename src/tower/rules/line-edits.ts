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
  for (const region of touchingEdits(ours, theirs)) {
    const edits = [...region.ours, ...region.theirs];
    if (edits.length === 1) continue;
    if (edited(original, region, region.ours) !== edited(original, region, region.theirs)) return true;
    isSure &&= edits.every(({ start, end }) => start === region.start && end === region.end);
  }
  return isSure ? false : undefined;
}

/** Lines whose edits overlap or touch, with each side's edits to them. */
interface Region {
  start: number;
  end: number;
  ours: LineEdit[];
  theirs: LineEdit[];
}

/** Each side's edits are in the order of their lines, so one pass over both finds the regions. */
function* touchingEdits(ours: readonly LineEdit[], theirs: readonly LineEdit[]): Generator<Region> {
  const taken = { ours: 0, theirs: 0 };
  let region: Region | undefined;
  for (;;) {
    const [our, their] = [ours[taken.ours], theirs[taken.theirs]];
    const side = our && (!their || our.start <= their.start) ? 'ours' : 'theirs';
    const edit = side === 'ours' ? our : their;
    if (!edit) break;
    taken[side]++;
    if (!region || edit.start > region.end) {
      if (region) yield region;
      region = { start: edit.start, end: edit.end, ours: [], theirs: [] };
    }
    region.end = Math.max(region.end, edit.end);
    region[side].push(edit);
  }
  if (region) yield region;
}

function edited(original: readonly string[], { start, end }: Region, edits: readonly LineEdit[]): string {
  let [text, position] = ['', start];
  for (const edit of edits) {
    text += original.slice(position, edit.start).join('') + edit.text;
    position = edit.end;
  }
  return text + original.slice(position, end).join('');
}
