import { type Git, splitNul } from './git';
import type { StatusEntry } from './status';

/**
 * Leaves out the files that git would store just as they are staged, such as one with other line endings under
 * `core.autocrlf`. `git status` lists those whenever their size has changed.
 */
export async function changedInContent(git: Git, entries: StatusEntry[]): Promise<StatusEntry[]> {
  if (entries.every(({ blob }) => blob === undefined)) return entries;
  const comparing = git.withConfig(['diff.autoRefreshIndex=true']);
  const changed = new Set(splitNul(await comparing.run(['diff', '--name-only', '--no-renames', '-z'])));
  return entries.filter(({ path, blob }) => blob === undefined || changed.has(path));
}
