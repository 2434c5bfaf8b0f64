import { type Git, splitNul } from './git';
import { branchRef } from './refs';

export interface NewWorktree {
  path: string;
  /** The commit to check out. */
  start: string;
  /** The branch to create there. Without one, HEAD is detached. */
  newBranch?: string;
}

export async function checkOutWorktree(git: Git, { path, start, newBranch }: NewWorktree): Promise<void> {
  const head = newBranch === undefined ? ['--detach'] : ['--no-track', '-b', newBranch];
  await git.run(['worktree', 'add', '--quiet', ...head, '--', path, start]);
}

/** The folder in which a branch is checked out, if any. */
export async function worktreeOfBranch(git: Git, branch: string): Promise<string | undefined> {
  const lines = splitNul(await git.run(['worktree', 'list', '--porcelain', '-z']));
  const position = lines.indexOf(`branch ${branchRef(branch)}`);
  return lines
    .findLast((line, index) => index < position && line.startsWith('worktree '))
    ?.slice('worktree '.length);
}
