import { rm, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { CodedError } from '../../platform/errors';
import { entryAt, namesIn } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';

// git-crypt looks for its keys in the working tree's own git dir, and a new worktree has none there.

/** Whether this git dir has keys, which it does while the repository is unlocked. */
export async function hasCryptKeys(gitDir: string): Promise<boolean> {
  return (await namesIn(join(gitDir, 'git-crypt', 'keys'))).length > 0;
}

/** A link and not a copy, so that `git-crypt lock` leaves no key behind. */
export async function lendCryptKeys(from: string, to: string): Promise<void> {
  if (!(await hasCryptKeys(from)) || (await hasCryptKeys(to))) return;
  const link = join(to, 'git-crypt');
  await rm(link, { recursive: true, force: true });
  await symlink(relative(to, join(from, 'git-crypt')), link, 'junction');
}

/** `git-crypt lock` turns the filter off everywhere, but leaves a worktree's files decrypted. Git would store them so. */
export async function assertNotLockedOut(gitDir: string): Promise<void> {
  const link = join(gitDir, 'git-crypt');
  if (!(await entryAt(link))?.isSymbolicLink() || (await hasCryptKeys(gitDir))) return;
  throw new CodedError(
    'repo-invalid',
    'git-crypt is locked, so git would store the secrets of this worktree in plain text.',
    {
      steps: [
        step('Run `git-crypt unlock` in the checkout.'),
        step(phrase('If the repository no longer uses git-crypt, delete {0}.', link)),
      ],
    },
  );
}
