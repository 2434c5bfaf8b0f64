import { rm, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { exists } from '../../platform/files';

// git-crypt looks for its keys in the working tree's own git dir, and a new worktree has none there.

/** Whether this git dir has keys, which it does while the repository is unlocked. */
export function hasCryptKeys(gitDir: string): Promise<boolean> {
  return exists(join(gitDir, 'git-crypt', 'keys'));
}

/** A link and not a copy, so that `git-crypt lock` leaves no key behind. */
export async function lendCryptKeys(from: string, to: string): Promise<void> {
  if (!(await hasCryptKeys(from)) || (await hasCryptKeys(to))) return;
  const link = join(to, 'git-crypt');
  await rm(link, { force: true });
  await symlink(relative(to, join(from, 'git-crypt')), link, 'junction');
}
