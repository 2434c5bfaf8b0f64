import { join } from 'node:path';
import { entryAt } from '../../platform/files';
import { stagedPaths } from './files';
import { type Git, splitNul } from './git';
import { type IndexEntry, setIndexEntries } from './index-entries';
import { withScratchIndex } from './snapshot';
import type { StatusEntry } from './status';
import { listTree } from './trees';

/** Those of the uncommitted changes that would differ from a commit once they were committed. It stores no object. */
export async function differingFrom(
  git: Git,
  commit: string,
  entries: readonly StatusEntry[],
): Promise<Set<string>> {
  const unstaged = new Map(entries.filter(({ file }) => file !== '.').map((entry) => [entry.path, entry]));
  const staged = new Set(entries.map(({ path }) => path).filter((path) => !unstaged.has(path)));
  const known = (await listTree(git, commit)).filter(({ path }) => unstaged.has(path));
  const differing = new Set([
    ...(await differingOnDisk(git, known)),
    ...(await stagedPaths(git, commit)).filter((path) => staged.has(path)),
  ]);
  for (const { path } of known) unstaged.delete(path);
  // The commit lacks the rest, so each differs unless it is gone.
  for (const { path, file } of unstaged.values()) {
    if (file === 'U' ? await entryAt(join(git.folder, path)) : file !== 'D') differing.add(path);
  }
  return differing;
}

/** Those of these files whose content on disk is another, or that are gone. */
export async function differingOnDisk(git: Git, files: readonly IndexEntry[]): Promise<string[]> {
  if (files.length === 0) return [];
  // A new index has no file times, so git compares the content, through the repository's filters.
  return withScratchIndex(git, undefined, async (scratch) => {
    await setIndexEntries(scratch, files);
    await scratch.run(['update-index', '-q', '--refresh'], { accept: [0, 1] });
    return splitNul(await scratch.run(['diff-files', '--name-only', '-z', '--ignore-submodules=dirty']));
  });
}
