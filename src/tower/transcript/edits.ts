import { structuredPatch } from 'diff';
import type { FileChange } from '../../agents/runtime';
import { GAP } from '../../platform/text';
import type { Edit } from './entries';
import { pathIn, stringIn, type ToolInput } from './tool-input';

/** Beyond this many differing lines, finding the shortest diff would hold up the host. */
const MOST_DIFFERENCES = 600;

export function editOf({ path, before, after }: FileChange): Edit {
  const [old, next] = [linesOf(before), linesOf(after)];
  const options = { context: 2, maxEditLength: MOST_DIFFERENCES };
  const ended = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
  const patch = structuredPatch('', '', ended(old), ended(next), '', '', options);
  const lines = patch
    ? patch.hunks.flatMap((hunk, index) => (index > 0 ? [GAP, ...hunk.lines] : hunk.lines))
    : [...old.map((line) => `-${line}`), ...next.map((line) => `+${line}`)];
  return counted(path, lines);
}

/** What an editing tool's arguments ask for, for where the agent does not say what changed. */
export function editsIn(input: ToolInput): Edit[] {
  const path = pathIn(input);
  const before = stringIn(input, 'old_string', 'oldString') ?? '';
  const after = stringIn(input, 'new_string', 'newString', 'content');
  return path === undefined || after === undefined ? [] : [editOf({ path, before, after })];
}

/** An agent may tell of each hunk apart. */
export function byFile(edits: readonly Edit[]): Edit[] {
  const files = new Map<string, Edit>();
  for (const edit of edits) {
    const known = files.get(edit.path);
    files.set(
      edit.path,
      known
        ? {
            path: edit.path,
            diff: `${known.diff}\n${GAP}\n${edit.diff}`,
            added: known.added + edit.added,
            removed: known.removed + edit.removed,
          }
        : edit,
    );
  }
  return [...files.values()];
}

function counted(path: string, lines: string[]): Edit {
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { path, diff: lines.join('\n'), added: count('+'), removed: count('-') };
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
