import { findFork, type Fork } from '../git/fork';
import { lastCommitOnceIn, wasCommittedOn, wasMovedByHand } from '../git/reflog';
import type { Worktree } from '../model/records';
import type { Project } from '../runtime/context';

/** Where the work on a mission's branch begins. */
export async function forkOf(
  project: Project,
  base: string,
  { branch, baseCommit: start }: Pick<Worktree, 'branch' | 'baseCommit'>,
  { baseTip, tip }: { baseTip: string; tip: string },
): Promise<Fork> {
  const { git, history, repository } = project;
  const [fork, isMovedByHand] = await Promise.all([
    findFork(project, { baseTip, tip, start }),
    wasMovedByHand(repository.commonDir, branch),
  ]);
  if (!isMovedByHand) return fork;

  // Someone may have brought in commits of the base that Tower has no record of, and that the base has dropped since.
  const caughtUp = await lastCommitOnceIn(git, base, tip);
  if (caughtUp === undefined || caughtUp === fork.commit) return fork;
  const isLater = await history.contains(caughtUp, fork.commit);
  if (!isLater || (await wasCommittedOn(git, branch, caughtUp))) return fork;
  return findFork(project, { baseTip, tip, start: caughtUp });
}
