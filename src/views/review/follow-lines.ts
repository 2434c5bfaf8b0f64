import { clip, decodeText } from '../../platform/text';
import { SUBMODULE_MODE } from '../../tower/git/changes';
import type { History } from '../../tower/git/history';
import type { Hunk } from '../../tower/git/hunks';

const MOST_QUOTED = 200;

/** Lines of a file, from 1. Without them, the whole file. */
export interface Lines {
  path: string;
  line?: number;
  endLine?: number;
}

/** Where some lines are in another version. */
export interface Followed extends Lines {
  /** What that version lacks. Where it is the line, `line` is the place that it had. */
  gone?: 'line' | 'file';
  /** How a line that is gone read, if known. */
  quote?: string;
}

export function quoteOf(line: string): string {
  return clip(line.trim(), MOST_QUOTED);
}

/** Follows lines from one commit to another, through edits and renames. */
export async function followLines(
  history: History,
  lines: Lines,
  from: string,
  to: string,
): Promise<Followed> {
  const { line, endLine = line } = lines;
  const edit = (await history.edits(from, to)).find(
    ({ path, from: old = path, status }) => old === lines.path && status !== 'added',
  );
  if (edit?.status === 'deleted') return { path: lines.path, gone: 'file' };
  const path = edit?.path ?? lines.path;
  if (!edit || !line || !endLine) return { path, line, endLine };
  if (edit.mode === SUBMODULE_MODE || edit.oldMode === SUBMODULE_MODE) return { path, gone: 'line' };
  const hunks = await history.hunks(edit.oldObject, edit.object);
  const [first, last] = [followLine(hunks, line), followLine(hunks, endLine)];
  return { path, ...first, endLine: Math.max(first.line, last.line) };
}

function followLine(hunks: readonly Hunk[], line: number): Omit<Followed, 'path'> & { line: number } {
  const hunk = hunks.findLast(({ oldStart }) => oldStart <= line);
  if (!hunk) return { line };
  const { oldStart, removed, newStart, added } = hunk;
  const text = removed[line - oldStart];
  if (text === undefined) return { line: line - oldStart - removed.length + newStart + added.length };

  // A line that is removed once and added once has moved.
  const [moved, another] = hunks.flatMap((each) =>
    each.added.flatMap((other, index) => (other === text ? each.newStart + index : [])),
  );
  const isUnique = hunks.flatMap((each) => each.removed).filter((other) => other === text).length === 1;
  if (moved && !another && isUnique && /[\p{L}\p{N}]/u.test(text)) return { line: moved };
  // Where nothing took its place, the line before is sure to exist.
  const nearest = Math.max(1, newStart + Math.min(line - oldStart, added.length - 1));
  return { line: nearest, gone: 'line', quote: quoteOf(text) };
}

/** For lines of a version that git does not have: the nearest line that reads as the first of them did. */
export function findLines(bytes: Uint8Array | undefined, lines: Lines & { quote?: string }): Followed {
  const { path, line, endLine = line, quote } = lines;
  if (!bytes) return { path, gone: 'file' };
  if (!line || !endLine) return { path };
  const texts = decodeText(bytes).split('\n');
  const [found] = texts
    .flatMap((text, index) => (quoteOf(text) === quote ? index + 1 : []))
    .sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  if (found) return { path, line: found, endLine: Math.min(found + endLine - line, texts.length) };
  return { path, line: Math.min(line, texts.length), gone: 'line', quote };
}
