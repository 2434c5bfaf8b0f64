import type { Git } from './git';
import { branchRef } from './refs';

export interface BranchPush {
  remote: string;
  branch: string;
  commit: string;
  /** Forces the push, but only while the remote branch is still at this commit. */
  replacing?: string;
}

export async function listRemotes(git: Git): Promise<string[]> {
  return (await git.run(['remote'])).split('\n').filter(Boolean);
}

/** The remote that a branch tracks. */
export async function upstreamRemote(git: Git, branch: string): Promise<string | undefined> {
  return (await git.run(['config', `branch.${branch}.remote`], { accept: [0, 1] })).trim() || undefined;
}

export async function originUrl(git: Git): Promise<string | undefined> {
  return (await git.run(['config', 'remote.origin.url'], { accept: [0, 1] })).trim() || undefined;
}

export async function setOriginUrl(git: Git, url: string): Promise<void> {
  await git.run(['config', 'remote.origin.url', url]);
}

/** Returns what git and the remote printed, for a person to read: it often has the link to a pull request. */
export async function pushBranch(
  git: Git,
  { remote, branch, commit, replacing }: BranchPush,
): Promise<string> {
  const ref = branchRef(branch);
  const lease = replacing === undefined ? [] : [`--force-with-lease=${ref}:${replacing}`];
  return (await git.answer(['push', ...lease, '--', remote, `${commit}:${ref}`])).output;
}

/** Copies the commits of HEAD, and Tower's refs, from another repository on this disk. */
export async function fetchLocalWork(git: Git, source: string): Promise<void> {
  const options = ['--quiet', '--no-tags', '--no-recurse-submodules'];
  await git.run(['fetch', ...options, source, 'HEAD', '+refs/tower/*:refs/tower/*']);
}

/** Copies commits to another repository on this disk, where each gets the ref `<refPrefix>/<its id>`. */
export async function copyCommitsTo(
  git: Git,
  destination: string,
  commits: readonly string[],
  refPrefix: string,
): Promise<void> {
  const options = ['--quiet', '--no-verify', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
  const refspecs = [...new Set(commits)].map((commit) => `${commit}:${refPrefix}/${commit}`);
  await git.run(['push', ...options, destination, ...refspecs]);
}
