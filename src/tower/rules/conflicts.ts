// Reads the text that git leaves in a file with conflicts. Its lines end in LF here.

export type LineCounts = Map<string, number>;

const WORD = /[\p{L}\p{N}_]+/gu;

/** Matches each conflict, and captures its two sides. An attribute can make the markers longer. */
function conflictsIn(text: string): RegExp {
  const size = Math.max(7, ...(text.match(/^<{7,}(?= )/gm) ?? []).map(({ length }) => length));
  const [start, ancestor, middle, end] = ['<', '\\|', '=', '>'].map((sign) => `^${sign}{${size}}`);
  return new RegExp(`${start} .*\\n([^]*?)(?:${ancestor}.*\\n[^]*?)?${middle}\\n([^]*?)${end} .*\\n?`, 'gm');
}

/** The text with each conflict replaced by these of its sides. */
export function taking(sides: 'ours' | 'both' | 'neither', text: string): string {
  return text.replace(conflictsIn(text), { ours: '$1', both: '$1$2', neither: '' }[sides]);
}

export function hasWords(line: string): boolean {
  return line.search(WORD) >= 0;
}

/** Without their indentation. Blank lines and lone brackets are left out, since they tell nothing of whose they are. */
export function countLines(text: string): LineCounts {
  const counts: LineCounts = new Map();
  for (const line of text.split('\n').filter(hasWords)) {
    counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  }
  return counts;
}

/** Whether another line has more than half of this one's words. */
export function resembles(line: string): (other: string) => boolean {
  const words = [...new Set(line.match(WORD))];
  return (other) => {
    const others = new Set(other.match(WORD));
    return words.filter((word) => others.has(word)).length * 2 > words.length;
  };
}

export interface Resolution {
  /** What git made of both sides, with markers around each conflict. */
  automatic: string;
  resolved: string;
}

/** The lines that a resolution has more often than git's result had. */
export function linesWritten({ automatic, resolved }: Resolution): string[] {
  const before = countLines(automatic);
  return [...countLines(resolved)]
    .filter(([line, count]) => count > (before.get(line) ?? 0))
    .map(([line]) => line);
}

/**
 * Whether some conflict has kept nothing that either side wrote. The editor's merge editor shows an open conflict as
 * the text from before both changes, without markers, and saves it so.
 */
export function dropsBothSides(resolution: Resolution, ancestor: string): boolean {
  const { automatic } = resolution;
  const old = countLines(ancestor);
  const isNew = (line: string): boolean => !old.has(line);
  const resolved = countLines(resolution.resolved);
  const written = linesWritten(resolution).filter(isNew);
  return [...automatic.matchAll(conflictsIn(automatic))].some(([, ours = '', theirs = '']) => {
    const lines = [...countLines(ours + theirs).keys()].filter(isNew);
    return lines.length > 0 && !lines.some((line) => resolved.has(line) || written.some(resembles(line)));
  });
}

/** Whether a file differs from git's result in more than the names on its markers. */
export function isEdited({ automatic, resolved }: Resolution): boolean {
  const bare = (text: string): string => text.replace(/^([<|>]{7,}) .*/gm, '$1');
  return bare(automatic) !== bare(resolved);
}
