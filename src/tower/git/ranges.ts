import { type Change, EVERY_CHANGE, FOLDER_MODE, parseChangeLists } from './changes';
import type { Git } from './git';

export type Range = readonly [from: string, to: string];

/** With these options, `diff-tree` lists deletions alone, and those of folders too. */
export const DELETIONS = ['-t', '--diff-filter=D'];

export function foldersAmong(deletions: readonly Change[]): string[] {
  return deletions.filter(({ oldMode }) => oldMode === FOLDER_MODE).map(({ path }) => path);
}

/**
 * The changes in each range of commits, from one git process. One bad range can fail the whole command,
 * or be skipped silently. Then the answer is empty, and the caller must ask about each range separately.
 */
export async function readChangeLists(
  git: Git,
  ranges: readonly Range[],
  options: readonly string[] = [],
): Promise<Map<Range, Change[]>> {
  if (ranges.length === 0) return new Map();
  const input = ranges.map(([from, to]) => `${to} ${from}\n`).join('');
  const lists = await git
    .run(['diff-tree', ...EVERY_CHANGE, ...options, '--stdin', '--always'], { input })
    .then(parseChangeLists, () => []);
  return new Map(
    lists.length === ranges.length ? ranges.map((range, index) => [range, lists[index] ?? []]) : [],
  );
}

/** Like `readChangeLists`, for the folders that each range removes. */
export async function readRemovedFolders(git: Git, ranges: readonly Range[]): Promise<Map<Range, string[]>> {
  const deleted = await readChangeLists(git, ranges, DELETIONS);
  return new Map([...deleted].map(([range, deletions]) => [range, foldersAmong(deletions)]));
}
