import { writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { entryAt } from '../../platform/files';
import { checkOutAsChanges } from '../git/files';
import { checkOutSparsePaths } from '../git/sparse';
import type { Origin } from '../model/records';
import type { Project } from '../runtime/context';
import { gitDirOf, gitIn, type WorktreeLocation } from './location';

/** Lays rescued files over a new worktree as uncommitted changes, even those outside a sparse checkout. */
export async function bringBack(
  project: Project,
  location: WorktreeLocation,
  { commit, files, unfiltered = [] }: Origin,
): Promise<void> {
  if (files === undefined) return;
  const { history } = project;
  const git = gitIn(project, location);
  const folders = new Set((await history.changes(commit, files)).map(({ path }) => posix.dirname(path)));
  folders.delete('.');
  await checkOutSparsePaths(git, gitDirOf(project, location), [...folders]);
  await checkOutAsChanges(git, files);
  for (const path of unfiltered) {
    const file = join(location.path, path);
    const bytes = (await entryAt(file))?.isFile() && (await history.content(files, path));
    if (bytes) await writeFile(file, bytes);
  }
}
