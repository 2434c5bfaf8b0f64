import { access, constants, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Git, type GitOutcome, hasSucceeded } from './git';

/** The hooks by which git lets a user stop or reword a commit, in the order in which it runs them. */
const COMMIT_HOOKS = {
  merge: ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg'],
  message: ['pre-commit', 'prepare-commit-msg', 'commit-msg'],
};

export interface PlannedCommit {
  message: string;
  /** The second parent, for a merge. */
  merging?: string;
}

/** Those hooks in a folder that git would run for this commit. */
export async function hooksFor(folder: string, { merging }: PlannedCommit): Promise<string[]> {
  const names = COMMIT_HOOKS[merging === undefined ? 'message' : 'merge'];
  const found = await Promise.allSettled(names.map((name) => access(join(folder, name), constants.X_OK)));
  return names.filter((_, index) => found[index]?.status === 'fulfilled');
}

/**
 * Runs hooks as git would, in a worktree that has the commit staged. Returns the message as they leave it,
 * or the outcome of the one that refused.
 */
export async function runCommitHooks(
  git: Git,
  gitDir: string,
  hooks: readonly string[],
  { message, merging }: PlannedCommit,
): Promise<string | GitOutcome> {
  const file = join(gitDir, merging === undefined ? 'COMMIT_EDITMSG' : 'MERGE_MSG');
  const mergeHead = join(gitDir, 'MERGE_HEAD');
  const argumentsOf: Record<string, string[]> = {
    'prepare-commit-msg': [file, merging === undefined ? 'message' : 'merge'],
    'commit-msg': [file],
  };
  await writeFile(file, `${message.trim()}\n`);
  if (merging !== undefined) await writeFile(mergeHead, `${merging}\n`);
  try {
    for (const name of hooks) {
      const outcome = await git.attempt(['hook', 'run', name, '--', ...(argumentsOf[name] ?? [])]);
      if (!hasSucceeded(outcome)) return outcome;
    }
    return await readFile(file, 'utf8');
  } finally {
    await Promise.all([file, mergeHead].map((path) => rm(path, { force: true })));
  }
}

/** Asks the hook by which a user can forbid that a branch's commits are copied. Returns its outcome if it does. */
export async function askPreRebase(
  git: Git,
  upstream: string,
  branch: string,
): Promise<GitOutcome | undefined> {
  const outcome = await git.attempt([
    'hook',
    'run',
    '--ignore-missing',
    'pre-rebase',
    '--',
    upstream,
    branch,
  ]);
  return hasSucceeded(outcome) ? undefined : outcome;
}
