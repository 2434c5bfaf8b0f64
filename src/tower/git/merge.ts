import { join } from 'node:path';
import type { CodedError } from '../../platform/errors';
import { readTextIfPresent } from '../../platform/files';
import { type Git, gitError, type GitOutcome } from './git';
import { moveRef } from './refs';

export interface Merge {
  /** The branch whose `mergeOptions` setting must not apply: the one that the merge is meant for. */
  into: string;
  commit: string;
}

/** Merges a commit into the index and the files, and leaves the merge open, conflicts included. */
export function mergeWithoutCommit(git: Git, merge: Merge): Promise<GitOutcome> {
  return runMerge(git, merge, ['--no-ff', '--no-commit']);
}

/** Moves HEAD and the files forward. Git refuses to overwrite any file of the user's, ignored ones included. */
export function mergeFastForward(git: Git, merge: Merge): Promise<GitOutcome> {
  return runMerge(git, merge, ['--ff-only', '--no-quiet', '--no-verify-signatures', '--no-overwrite-ignore']);
}

/** The first characters of the commit from which `mergeFastForward` moved HEAD. */
export function fastForwardedFrom({ stdout }: GitOutcome): string | undefined {
  return /^Updating (\w+)\.\./m.exec(stdout.toString())?.[1];
}

/** Moves HEAD and the files back to a commit, and keeps uncommitted changes. */
export async function takeBack(git: Git, { from, to }: { from: string; to: string }): Promise<void> {
  await git.run(['read-tree', '-m', '-u', from, to]);
  await moveRef(git, 'HEAD', { from, to, reflogMessage: 'tower: take back a fast-forward' });
}

/** Whether `mergeFastForward` failed because HEAD has commits that the target lacks. */
export function hasDiverged({ output }: GitOutcome): boolean {
  return /not possible to fast-forward/i.test(output);
}

export function mergeError(outcome: GitOutcome): CodedError {
  return gitError(['merge'], outcome);
}

/** The commit that an unfinished merge is bringing in. */
export async function commitBeingMerged(gitDir: string): Promise<string | undefined> {
  return (await readTextIfPresent(join(gitDir, 'MERGE_HEAD')))?.trim();
}

/** Has the index call these files conflicts again, where git remembers their sides. */
export async function markUnresolved(git: Git, paths: readonly string[]): Promise<void> {
  for (const path of paths) await git.attempt(['update-index', '--unresolve', path]);
}

/** Makes git forget an unfinished merge. The index and the files stay as they are. */
export async function quitMerge(git: Git): Promise<void> {
  await git.run(['merge', '--quit']);
}

/** Overrides every setting of the user's that could change what is merged. Their hooks still run. */
function runMerge(git: Git, { into, commit }: Merge, mode: readonly string[]): Promise<GitOutcome> {
  const options = ['--no-edit', '--no-autostash', '--no-squash', '--no-stat', '--no-log', '--strategy=ort'];
  return git
    .withConfig([`branch.${into}.mergeOptions=`, 'rerere.enabled=false', 'merge.verbosity=2'])
    .attempt(['merge', ...options, ...mode, commit]);
}
