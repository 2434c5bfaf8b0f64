import { structuredPatch } from 'diff';
import { countLines, hasWords, type LineCounts, resembles, type Resolution, taking } from './conflicts';

/** One file around a merge of the base. A file that a version lacks is empty there. */
export interface Versions extends Resolution {
  /** The mission's, before the merge. */
  ours: string;
  /** The base's. With it, a line that both sides added may be kept only once. */
  theirs?: string;
}

interface Hunk {
  /** The lines that it spans in the old text and in the new, as [first, after the last]. */
  from: [number, number];
  to: [number, number];
  removed: string[];
  added: string[];
}

/** Past this many changed lines, a comparison takes too long, and only the counts of lines are judged. */
const MOST_CHANGED = 2000;

function hunksOf(before: string, after: string): Hunk[] | undefined {
  const patch = structuredPatch('', '', before, after, '', '', { context: 0, maxEditLength: MOST_CHANGED });
  return patch?.hunks.map(({ oldStart, oldLines, newStart, newLines, lines }) => {
    const marked = (sign: string): string[] =>
      lines.filter((line) => line.startsWith(sign) && hasWords(line)).map((line) => line.slice(1).trim());
    return {
      from: [oldStart, oldStart + oldLines],
      to: [newStart, newStart + newLines],
      removed: marked('-'),
      added: marked('+'),
    };
  });
}

const times = (counts: LineCounts, line: string): number => counts.get(line) ?? 0;
const touch = (a: [number, number], b: [number, number]): boolean => a[0] <= b[1] && b[0] <= a[1];

/**
 * A line that the base changed outside the conflicts, and that the resolution has changed back.
 * `written` holds the lines that the resolution wrote in any file, because a line that was moved is not undone.
 */
export function undoneLine(versions: Versions, written: ReadonlySet<string>): string | undefined {
  const { automatic, theirs } = versions;
  // This differs from the mission's text by exactly the base's changes outside the conflicts.
  const merged = taking('ours', automatic);
  const [ours, withBase, resolved] = [
    countLines(versions.ours),
    countLines(merged),
    countLines(versions.resolved),
  ];
  const gained = (line: string): number => times(withBase, line) - times(ours, line);
  // Whatever is chosen in the conflicts, each line's count lies between these two.
  const [fewest, most] = [countLines(taking('neither', automatic)), countLines(taking('both', automatic))];
  const inBase = countLines(theirs ?? '');
  const edits = hunksOf(merged, versions.resolved);

  const isPutBack = (line: string): boolean => gained(line) < 0 && times(resolved, line) > times(most, line);
  const isTakenOut = (line: string): boolean =>
    gained(line) > 0 && times(resolved, line) < times(fewest, line);
  const isAdapted = (line: string): boolean =>
    edits?.some(({ removed, added }) => removed.includes(line) && added.some(resembles(line))) ?? false;
  const wasDouble = (line: string): boolean =>
    inBase.has(line) && times(resolved, line) >= times(inBase, line);
  return (
    [...ours.keys()].find(isPutBack) ??
    [...fewest.keys()].find(
      (line) => isTakenOut(line) && !written.has(line) && !isAdapted(line) && !wasDouble(line),
    ) ??
    undoneRearrangement(versions, merged, edits ?? [], (line) => gained(line) === 0)
  );
}

/** Counting lines cannot show that the base moved or indented some. Such a change is undone where ours is back exactly. */
function undoneRearrangement(
  { ours, resolved }: Versions,
  merged: string,
  edits: readonly Hunk[],
  isAsFrequent: (line: string) => boolean,
): string | undefined {
  const stillChanged = hunksOf(ours, resolved);
  if (!stillChanged) return undefined;
  return hunksOf(ours, merged)
    ?.filter(
      ({ from, to }) =>
        edits.some((edit) => touch(edit.from, to)) && !stillChanged.some((hunk) => touch(hunk.from, from)),
    )
    .map(({ removed, added }) => [...added, ...removed])
    .find((lines) => lines.length > 0 && lines.every(isAsFrequent))?.[0];
}
