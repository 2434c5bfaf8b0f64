import { realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { entryAt, exists, readTextIfPresent } from '../../platform/files';
import type { Git } from './git';
import { branchRef } from './refs';

export interface NewWorktree {
  path: string;
  /** The commit to check out. */
  start: string;
  /** The branch to create there. Without one, HEAD is detached. */
  newBranch?: string;
}

/** Makes the worktree's git dir and its branch, and leaves the folder empty. */
export async function registerWorktree(git: Git, { path, start, newBranch }: NewWorktree): Promise<void> {
  const head = newBranch === undefined ? ['--detach'] : ['--no-track', '-b', newBranch];
  await git.run(['worktree', 'add', '--quiet', '--no-checkout', ...head, '--', path, start]);
}

/** Does the rest of `git worktree add` in a worktree that was only registered. */
export async function fillWorktree(git: Git, start: string): Promise<void> {
  await git.run(['reset', '--quiet', '--hard', '--no-recurse-submodules']);
  await git.run([
    'hook',
    'run',
    '--ignore-missing',
    'post-checkout',
    '--',
    '0'.repeat(start.length),
    start,
    '1',
  ]);
}

export interface ListedWorktree {
  path: string;
  /** The full name of its branch. */
  ref?: string;
  isBare: boolean;
}

/** The main one comes first. */
export async function listWorktrees(git: Git): Promise<ListedWorktree[]> {
  const records = (await git.run(['worktree', 'list', '--porcelain', '-z'])).split('\0\0').filter(Boolean);
  return records.map((record) => {
    const lines = record.split('\0');
    const field = (name: string): string | undefined =>
      lines.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
    return { path: resolve(field('worktree') ?? ''), ref: field('branch'), isBare: lines.includes('bare') };
  });
}

/** The folder in which a branch is checked out, or is being rebased or bisected. */
export async function worktreeOfBranch(git: Git, branch: string): Promise<string | undefined> {
  for (const { path, ref, isBare } of await listWorktrees(git)) {
    if (isBare || !(await exists(path))) continue;
    if ((ref ?? (await branchToReturnTo(await gitDirAt(path)))) !== branchRef(branch)) continue;
    // A copied repository still lists the worktrees of its original.
    const [ours, theirs] = await Promise.all([commonDirOf(git), commonDirOf(git.at(path))]);
    if (ours === theirs) return path;
  }
  return undefined;
}

async function commonDirOf(git: Git): Promise<string | undefined> {
  const found = await git.run(['rev-parse', '--path-format=absolute', '--git-common-dir'], {
    accept: [0, 128],
  });
  return found ? realpath(found.replace(/\n$/, '')) : undefined;
}

async function branchToReturnTo(gitDir: string): Promise<string | undefined> {
  const [merge, apply, bisect] = await Promise.all(
    ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'].map(async (file) =>
      (await readTextIfPresent(join(gitDir, file)))?.trim(),
    ),
  );
  return merge ?? apply ?? (bisect && branchRef(bisect));
}

/** The git dir of one of the user's own working trees. */
export async function gitDirAt(folder: string): Promise<string> {
  const dotGit = join(folder, '.git');
  return (await readGitFile(dotGit)) ?? dotGit;
}

/** Where a worktree's `.git` file, or a git dir's `gitdir` file, points. */
export async function readGitFile(file: string): Promise<string | undefined> {
  if (!(await entryAt(file))?.isFile()) return undefined;
  const target = (await readTextIfPresent(file))?.replace(/^gitdir: /, '').trim();
  return target ? resolve(dirname(file), target) : undefined;
}
