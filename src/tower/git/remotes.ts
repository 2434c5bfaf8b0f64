import { isAbsolute, resolve } from 'node:path';
import { type Git, type GitOutcome, waitingForLocks } from './git';
import { branchRef } from './refs';

export interface RefFetch {
  /** A remote's name or a URL. */
  source: string;
  ref: string;
  into: string;
}

export interface BranchPush {
  remote: string;
  branch: string;
  commit: string;
  /** The push goes through only while the remote branch is still at this commit, or still absent. */
  replacing: string | undefined;
  /** Refuses a commit that points at a submodule's commit which no remote has. */
  checksSubmodules: boolean;
}

/** A server that is at work sends a sign of life every few seconds. */
const SILENCE_SECONDS = 60;

/** Credential helpers still answer, but nothing opens a prompt. */
export function withoutPrompts(git: Git): Git {
  return git.withEnvironment({ GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' });
}

/** Git looks for a remote at a relative path from where it runs. This makes it look from `folder`. */
export function withUrlFrom(git: Git, folder: string, url: string): Git {
  const isRelativePath = !isAbsolute(url) && !/^(~|[^/]*:)/.test(url);
  return isRelativePath ? git.withConfig([`url.${resolve(folder, url)}.insteadOf=${url}`]) : git;
}

/** Writes the one ref, and no tag, FETCH_HEAD or submodule. */
export async function fetchRef(git: Git, { source, ref, into }: RefFetch): Promise<GitOutcome> {
  const only = ['--refmap=', '--no-tags', '--no-prune', '--no-recurse-submodules', '--no-write-fetch-head'];
  const args = ['fetch', '--quiet', '--no-auto-gc', ...only, '--', source, `+${ref}:${into}`];
  const impatient = git.withConfig(['http.lowSpeedLimit=1', `http.lowSpeedTime=${SILENCE_SECONDS}`]);
  const fetch = (): Promise<GitOutcome> => waitingForLocks(() => impatient.attempt(args), git.options);
  const outcome = await fetch();
  // Another fetch, such as the editor's, has written the ref in the same moment.
  const hasLostRace = /but expected|reference already exists|incorrect old value/.test(outcome.output);
  return hasLostRace ? fetch() : outcome;
}

/** Pushes the one commit to the one branch, whatever the user's settings would send along. */
export function pushBranch(git: Git, push: BranchPush): Promise<GitOutcome> {
  const { remote, commit, replacing = '', checksSubmodules } = push;
  const ref = branchRef(push.branch);
  const options = [
    '--no-follow-tags',
    `--recurse-submodules=${checksSubmodules ? 'check' : 'no'}`,
    `--force-with-lease=${ref}:${replacing}`,
  ];
  return git
    .withConfig([`remote.${remote}.mirror=false`])
    .attempt(['push', ...options, '--', remote, `${commit}:${ref}`]);
}

/** The commits up to `tip` that are neither under `ref` nor on these remotes as last fetched. Newest first. */
export async function commitsNotOn(
  git: Git,
  tip: string,
  { remotes, ref }: { remotes: readonly string[]; ref: string },
): Promise<string[]> {
  const known = [...remotes.map((remote) => `--remotes=${remote}`), '--ignore-missing', ref];
  const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%h %s'];
  return (await git.run(['rev-list', ...format, tip, '--not', ...known, '--'])).split('\n').filter(Boolean);
}

export async function originUrl(git: Git): Promise<string | undefined> {
  return (await git.run(['config', 'remote.origin.url'], { accept: [0, 1] })).trim() || undefined;
}

export async function setOriginUrl(git: Git, url: string): Promise<void> {
  await git.run(['config', 'remote.origin.url', url]);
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
