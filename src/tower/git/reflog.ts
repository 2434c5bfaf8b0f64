import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';
import type { Git } from './git';
import { attachHead, branchRef, checkedOutBranch, detachHead } from './refs';

interface ReflogEntry {
  commit: string;
  reason: string;
}

/** The reasons that git logs when it makes a commit, as opposed to moving to one that exists. */
const MAKES_A_COMMIT = /^(commit|cherry-pick|revert|am|rebase.*\(finish\)|merge .*: Merge made)/;

/** The commits that a branch has pointed at, newest first. */
export async function recentTips(git: Git, branch: string): Promise<string[]> {
  return (await readReflog(git, branchRef(branch))).map(({ commit }) => commit);
}

/** Whether a commit was made on this branch, and did not just reach it by a fast-forward or a reset. */
export async function wasCommittedOn(git: Git, branch: string, commit: string): Promise<boolean> {
  const log = await readReflog(git, branchRef(branch));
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

/**
 * False only where the reflog is a file that shows nothing but plain commits and Tower's rebases.
 * It starts no process, and spares the questions to git in that common case.
 */
export async function wasMovedByHand(commonDir: string, branch: string): Promise<boolean> {
  const log = await readTextIfPresent(join(commonDir, 'logs', branchRef(branch)));
  return (
    log === undefined || /\t(?!branch: Created|commit( \(amend\))?:|rebase \(finish\): by Tower)/.test(log)
  );
}

const ONLY_TO_READ = 'tower: read the reflog';

/**
 * The commits that a worktree's HEAD has been at, newest first. Git shows no reflog for a HEAD whose branch was
 * deleted, so such a HEAD is pointed at `anyCommit` for a moment.
 */
export async function loggedHeads(git: Git, anyCommit: string): Promise<string[]> {
  const read = async (): Promise<string[]> =>
    (await readReflog(git, 'HEAD', []))
      .filter(({ reason }) => reason !== ONLY_TO_READ)
      .map(({ commit }) => commit);
  const hasCommit = await git.run(['rev-parse', '--quiet', '--verify', 'HEAD^{commit}'], { accept: [0, 1] });
  if (hasCommit) return read();
  const branch = await checkedOutBranch(git);
  await detachHead(git, anyCommit, ONLY_TO_READ);
  try {
    return await read();
  } finally {
    if (branch !== undefined) await attachHead(git, branch);
  }
}

async function readReflog(git: Git, ref: string, limit = ['--max-count=200']): Promise<ReflogEntry[]> {
  const log = await git.run([
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%H %gs',
    ...limit,
    ref,
    '--',
  ]);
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
