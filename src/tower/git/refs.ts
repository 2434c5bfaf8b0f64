import type { Git } from './git';

/** As the old value in `moveRef`: overwrite the ref, whatever it holds. */
export const ANY_VALUE = Symbol('any value');

export interface RefMove {
  /** What the ref must hold now, or else git refuses. Null means that it must not exist. */
  from: string | null | typeof ANY_VALUE;
  /** Null deletes the ref. */
  to: string | null;
  reflogMessage?: string;
}

/** Creates, moves or deletes a ref. It touches no index or file. */
export async function moveRef(git: Git, ref: string, { from, to, reflogMessage }: RefMove): Promise<void> {
  await git.run([
    'update-ref',
    ...(reflogMessage === undefined ? [] : ['-m', reflogMessage]),
    ...(to === null ? ['-d', ref] : [ref, to]),
    ...(from === ANY_VALUE ? [] : [from ?? '']),
  ]);
}

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

/** Undefined on a detached HEAD. */
export async function checkedOutBranch(git: Git): Promise<string | undefined> {
  const ref = await git.ask(['symbolic-ref', '--quiet', 'HEAD'], [0, 1]);
  return ref.replace(/^refs\/heads\//, '') || undefined;
}

/** Points HEAD at a branch. It touches no index or file. */
export async function attachHead(git: Git, branch: string): Promise<void> {
  await git.run(['symbolic-ref', 'HEAD', branchRef(branch)]);
}

/** Points HEAD at a commit. It touches no index or file. */
export async function detachHead(git: Git, commit: string, reflogMessage?: string): Promise<void> {
  await git.run([
    'update-ref',
    ...(reflogMessage ? ['-m', reflogMessage] : []),
    '--no-deref',
    'HEAD',
    commit,
  ]);
}

/** The commit that is checked out, or the one that is being merged into it. */
export async function headCommit(git: Git, head: 'HEAD' | 'MERGE_HEAD' = 'HEAD'): Promise<string> {
  return (await git.ask(['rev-parse', head])).trim();
}

/** The full names of the missions' branches and of Tower's own refs. */
export async function towerRefs(git: Git): Promise<string[]> {
  const listing = await git.run(['for-each-ref', '--format=%(refname)', 'refs/heads/tower', 'refs/tower']);
  return listing.split('\n').filter(Boolean);
}

/** Deletes a branch, merged or not. Git keeps one that is checked out somewhere, and that is no error here. */
export async function tryDeleteBranch(git: Git, branch: string): Promise<void> {
  await git.attempt(['branch', '--delete', '--force', branch]);
}
