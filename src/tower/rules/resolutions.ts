/** Three versions of one file around a merge of the base. A file that a version lacks is empty there. */
export interface Versions {
  /** The mission's, before the merge. */
  ours: string;
  /** What git made of both sides, with markers around each conflict. */
  automatic: string;
  resolved: string;
}

type Counts = Map<string, number>;

const WORD = /[\p{L}\p{N}_]+/gu;
const CONFLICT = /^<{7} .*\r?\n([^]*?)(?:^\|{7}.*\r?\n[^]*?)?^={7}\r?\n([^]*?)^>{7} .*$/gm;

/** Blank lines and lone brackets are left out, since they tell nothing of whose work they are. */
function countLines(text: string): Counts {
  const counts: Counts = new Map();
  for (const line of text.split('\n').map((each) => each.trim())) {
    if (line.search(WORD) >= 0) counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}

/** The lines that a resolution has more often than git's result had. */
export function linesWritten({ automatic, resolved }: Pick<Versions, 'automatic' | 'resolved'>): string[] {
  const before = countLines(automatic);
  return [...countLines(resolved)]
    .filter(([line, count]) => count > (before.get(line) ?? 0))
    .map(([line]) => line);
}

/**
 * A line that the base added or removed outside the conflicts, and that the resolution takes out or puts back.
 * `written` holds what the resolution wrote in any file, because a line that was moved or adapted is not undone.
 */
export function undoneLine(versions: Versions, written: readonly string[]): string | undefined {
  const ours = countLines(versions.ours);
  const resolved = countLines(versions.resolved);
  const keeping = (sides: string): Counts => countLines(versions.automatic.replace(CONFLICT, sides));
  // Whatever is chosen in the conflicts, each line's count lies between `fewest` and `most`.
  const [fewest, withOurs, most] = [keeping(''), keeping('$1'), keeping('$1$2')];
  const times = (counts: Counts, line: string): number => counts.get(line) ?? 0;

  const putBack = [...ours.keys()].find(
    (line) => times(withOurs, line) < times(ours, line) && times(resolved, line) > times(most, line),
  );
  const takenOut = (line: string): boolean =>
    times(withOurs, line) > times(ours, line) && times(resolved, line) < times(fewest, line);
  return putBack ?? [...fewest.keys()].find((line) => takenOut(line) && !written.some(resembles(line)));
}

/**
 * Whether some conflict has kept nothing that either side wrote. The editor's merge editor shows an open conflict as
 * the text from before both changes, without markers, and saves it so.
 */
export function dropsBothSides(
  versions: Pick<Versions, 'automatic' | 'resolved'>,
  ancestor: string,
): boolean {
  const old = countLines(ancestor);
  const isNew = (line: string): boolean => !old.has(line);
  const resolved = countLines(versions.resolved);
  const written = linesWritten(versions).filter(isNew);
  return [...versions.automatic.matchAll(CONFLICT)].some(([, ours = '', theirs = '']) => {
    const lines = [...countLines(ours + theirs).keys()].filter(isNew);
    return lines.length > 0 && !lines.some((line) => resolved.has(line) || written.some(resembles(line)));
  });
}

/** Whether a file differs from git's result in more than its line endings and the names on its markers. */
export function isEdited({ automatic, resolved }: Pick<Versions, 'automatic' | 'resolved'>): boolean {
  const bare = (text: string): string => text.replace(/^([<|>]{7}) .*|\r/gm, '$1');
  return bare(automatic) !== bare(resolved);
}

/** Whether another line has more than half of this one's words. */
function resembles(line: string): (other: string) => boolean {
  const words = [...new Set(line.match(WORD))];
  return (other) => {
    const others = new Set(other.match(WORD));
    return words.filter((word) => others.has(word)).length * 2 > words.length;
  };
}
