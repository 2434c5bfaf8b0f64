import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';
import type { Git } from './git';
import { branchRef } from './refs';

interface ReflogEntry {
  commit: string;
  reason: string;
}

/** The reasons that git logs when it makes a commit, as opposed to moving to one that exists. */
const MAKES_A_COMMIT = /^(commit|cherry-pick|revert|am|rebase.*\(finish\)|merge .*: Merge made)/;

/** The commits that a branch has pointed at, newest first. */
export async function recentTips(git: Git, branch: string): Promise<string[]> {
  return (await readReflog(git, branch)).map(({ commit }) => commit);
}

/** Whether a commit was made on this branch, and did not just reach it by a fast-forward or a reset. */
export async function wasCommittedOn(git: Git, branch: string, commit: string): Promise<boolean> {
  const log = await readReflog(git, branch);
  const made = log.find((entry) => entry.commit === commit && MAKES_A_COMMIT.test(entry.reason));
  // Rebasing a branch that has no commits of its own makes none: it ends on the commit that it was rebased onto.
  return made !== undefined && !made.reason.endsWith(`onto ${commit}`);
}

/** The newest ancestor of `tip` that a branch has ever held. */
export async function lastCommitOnceIn(git: Git, branch: string, tip: string): Promise<string | undefined> {
  const tips = new Set(await recentTips(git, branch));
  if (tips.size === 0) return undefined;
  return (await git.run(['merge-base', tip, ...tips], { accept: [0, 1] })).trim() || undefined;
}

/** The reason that Tower logs for its own rebases. It has git's form, so that they count as making commits. */
export function rebasedByTower(onto: string): string {
  return `rebase (finish): by Tower onto ${onto}`;
}

/** Whether anything but plain commits and Tower's rebases may have moved a branch. It starts no process. */
export async function wasMovedByHand(commonDir: string, branch: string): Promise<boolean> {
  const log = await readTextIfPresent(join(commonDir, 'logs', branchRef(branch)));
  return (
    log === undefined || /\t(?!branch: Created|commit( \(amend\))?:|rebase \(finish\): by Tower)/.test(log)
  );
}

/** The last commit in the reflog of a worktree's HEAD. That log is still there after its branch is deleted. */
export async function lastLoggedHead(gitDir: string): Promise<string | undefined> {
  const log = (await readTextIfPresent(join(gitDir, 'logs', 'HEAD'))) ?? '';
  // An id of all zeros records a deletion.
  return log
    .split('\n')
    .map((entry) => entry.split(' ')[1] ?? '')
    .findLast((id) => /[1-9a-f]/.test(id));
}

async function readReflog(git: Git, branch: string): Promise<ReflogEntry[]> {
  const format = ['--no-show-signature', '--format=%H %gs', '--max-count=200'];
  const log = await git.run(['log', '--walk-reflogs', ...format, branchRef(branch), '--']);
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = '', reason = '']) => ({ commit, reason }));
}

export interface Rename {
  from: string;
  /** The branch's name today, which later renames may have changed again. */
  to: string;
  /** In milliseconds, rounded down to the second. */
  at: number;
}

/** Every `git branch -m` that the reflogs remember, newest first. */
export async function branchRenames(git: Git): Promise<Rename[]> {
  const format = ['--no-show-signature', '--date=unix', '--format=%gD %gs', '--grep-reflog=Branch: renamed'];
  const log = await git.run(['log', '--walk-reflogs', ...format, '--branches', '--']);
  const pattern =
    /^(?:refs\/heads\/)?(\S+)@\{(\d+)\} Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)$/gm;
  const entries = [...log.matchAll(pattern)];
  // A copy of a branch has a copy of its reflog, but was never the target of a rename.
  const renamed = new Set(entries.filter(([, branch, , , to]) => branch === to).map(([, branch]) => branch));
  return entries
    .filter(([, branch]) => renamed.has(branch))
    .map(([, to = '', seconds, from = '']) => ({ from, to, at: Number(seconds) * 1000 }))
    .sort((a, b) => b.at - a.at);
}
