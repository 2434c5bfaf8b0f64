import { inSlices } from '../../platform/slices';
import type { LineEdit } from '../rules/line-edits';
import { type Git, joinNul, literal } from './git';

/** Those of the files that git merges line by line, with no driver or filter of the user's. */
export async function mergedByLines(git: Git, paths: readonly string[]): Promise<Set<string>> {
  const [settings, attributes] = await Promise.all([
    git.run(['config', '--get-regexp', '^merge\\.(default|renormalize|text\\..*)$'], { accept: [0, 1] }),
    git.run(['check-attr', '-z', '--stdin', 'merge'], { input: joinNul(paths) }),
  ]);
  const drivers = attributes.split('\0').filter((_, index) => index % 3 === 2);
  const isPlain = (index: number): boolean => ['unspecified', 'set', 'text'].includes(drivers[index] ?? '');
  return new Set(settings ? [] : paths.filter((_, index) => isPlain(index)));
}

/** As git's merge compares files. Without context, git would first cut off their common end, and find other edits. */
const AS_A_MERGE_DOES = ['--diff-algorithm=histogram', '--no-indent-heuristic', '--unified=1', '--text'];
const MOST_PATCH_BYTES = 32 * 1024 * 1024;

/**
 * How one file changed in each of these ranges, from one git process. A line holds its bytes as Latin-1.
 * Where the patches are too long to read, the list ends early.
 */
export async function readLineEdits(
  git: Git,
  path: string,
  ranges: readonly { from: string; to: string }[],
): Promise<LineEdit[][]> {
  const plain = ['--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'];
  const { stdout, stopped } = await git.answer(
    ['diff-tree', '-r', '--stdin', '--always', ...plain, ...AS_A_MERGE_DOES, '--', literal(path)],
    { input: ranges.map(({ from, to }) => `${to} ${from}\n`).join(''), maxBytes: MOST_PATCH_BYTES },
  );
  // Each patch follows a line that has only the commit's id.
  const patches = stdout
    .toString('latin1')
    .split(/(?<=^|\n)[0-9a-f]{40,64}\n/)
    .slice(1);
  const edits: LineEdit[][] = [];
  await inSlices(stopped ? patches.slice(0, -1) : patches, (patch) => edits.push(parsePatch(patch)));
  return edits;
}

function parsePatch(patch: string): LineEdit[] {
  const edits: LineEdit[] = [];
  const lines = patch.split('\n');
  let position: number | undefined;
  for (const [index, line] of lines.entries()) {
    const [, first, isEmpty] = /^@@ -(\d+)(,0 )?/.exec(line) ?? [];
    // Git counts from 1, and numbers an empty side by the line before it.
    if (first) position = Number(first) - (isEmpty ? 0 : 1);
    if (first || position === undefined || line.startsWith('\\')) continue;
    if (!/^[-+]/.test(line)) {
      position++;
      continue;
    }
    const last = edits.at(-1);
    const edit = last?.end === position ? last : { start: position, end: position, text: '' };
    if (edit !== last) edits.push(edit);
    if (line.startsWith('-')) edit.end = ++position;
    else edit.text += line.slice(1) + (lines[index + 1]?.startsWith('\\') ? '' : '\n');
  }
  return edits;
}
