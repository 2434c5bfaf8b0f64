import { type Git, joinNul, splitNul } from './git';

export interface IndexEntry {
  mode: string;
  object: string;
  path: string;
}

/** As the mode in `setIndexEntries`: take the path out. */
export const REMOVED = '0';

export async function indexEntries(
  git: Git,
  which: '--stage' | '--unmerged' = '--stage',
): Promise<(IndexEntry & { stage: string })[]> {
  return splitNul(await git.run(['ls-files', which, '-z'])).map((record) => {
    const tab = record.indexOf('\t');
    const [mode = '', object = '', stage = ''] = record.slice(0, tab).split(' ');
    return { mode, object, stage, path: record.slice(tab + 1) };
  });
}

export async function setIndexEntries(git: Git, entries: readonly IndexEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const input = joinNul(entries.map(({ mode, object, path }) => `${mode} ${object}\t${path}`));
  await git.run(['update-index', '-z', '--index-info'], { input });
}

export async function writeTree(git: Git): Promise<string> {
  return (await git.run(['write-tree'])).trim();
}
