import type { Blocker } from '../gates/blockers';
import { classify, type Git, GitError, type GitOutcome, hasSucceeded } from '../git/git';
import { fastForwardedFrom, hasDiverged, mergeFastForward, takeBack } from '../git/merge';
import { missingObjects } from '../git/objects';
import { branchRef, moveRef } from '../git/refs';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import { movingFiles } from '../git/switch';
import { gitDirAt, worktreeOfBranch } from '../git/worktrees';
import type { Context } from '../runtime/context';
import { usingReserve } from '../store/reserve';
import { restoreCheckout } from './checkout';
import { withMergeDeadline } from './commit';
import { baseMoved, explainFailure } from './failures';

/** A move of a base to a commit that was built and judged elsewhere. */
export interface Move {
  /** The mission that a rescue ref is named after. */
  id: string;
  base: string;
  baseTip: string;
  target: string;
}

export type Moved =
  | { hasMoved: true; gitFailed: boolean }
  /** `explain` throws for a failure that is no refusal, so it is called once the intent is settled. */
  | { hasMoved: false; explain: () => Blocker };

/**
 * Fast-forwards the base where it is checked out, and otherwise swaps its ref. Git's exit status can mislead,
 * so the repository says what happened. The caller holds the git lock, and has recorded an intent.
 */
export async function moveBase(context: Context, move: Move, checkedOutAt?: string): Promise<Moved> {
  const { history } = context;
  const { base, baseTip, target } = move;
  const git = checkedOutAt === undefined ? undefined : context.git.at(checkedOutAt);
  const outcome = await (git ? fastForward(context, git, move) : swapRef(context, move));
  const failure = outcome && hasSucceeded(outcome) ? undefined : outcome;
  const hasReached = await history.contains(branchRef(base), target);
  // Git forwards whatever is checked out. The user may have switched branches or reset the base a moment ago.
  const from = outcome && fastForwardedFrom(outcome);
  const isAstray = git && !failure && from !== undefined && !(hasReached && baseTip.startsWith(from));
  if (isAstray && (await readStatus(git, 'tracked')).head === target) {
    await takeBack(git, { from: target, to: from });
    return { hasMoved: false, explain: baseMoved };
  }
  if (hasReached) return { hasMoved: true, gitFailed: failure !== undefined };

  if (failure && git && !wasRefused(failure)) await undoHalfMove(context, git, move);
  const isElsewhere =
    !failure || hasDiverged(failure) || (await history.resolve(branchRef(base))) !== baseTip;
  return { hasMoved: false, explain: () => (isElsewhere ? baseMoved() : explainFailure(failure)) };
}

/** After a crash: whether the base reached the target. If it did not, the user's files are put back as they were. */
export async function settleMove(context: Context, move: Move): Promise<boolean> {
  // No ref holds a target that the base has not reached, so `git gc` may have taken it.
  if ((await missingObjects(context.git, [move.target])).length > 0) return false;
  const tip = await context.history.resolve(branchRef(move.base));
  if (tip !== undefined && (await context.history.contains(tip, move.target))) return true;
  const checkedOutAt = await worktreeOfBranch(context.git, move.base);
  if (checkedOutAt !== undefined) await undoHalfMove(context, context.git.at(checkedOutAt), move);
  return false;
}

async function fastForward(context: Context, git: Git, { base, baseTip, target }: Move): Promise<GitOutcome> {
  const touched = async (): Promise<string[]> => pathsOf(await context.history.changes(baseTip, target));
  return movingFiles(git, touched, () =>
    mergeFastForward(withMergeDeadline(context, git), { into: base, commit: target }),
  );
}

/** Returns git's outcome only where it failed. */
async function swapRef(
  context: Context,
  { id, base, baseTip, target }: Move,
): Promise<GitOutcome | undefined> {
  const git = withMergeDeadline(context, context.git);
  try {
    await moveRef(git, branchRef(base), { from: baseTip, to: target, reflogMessage: `tower: ${id}` });
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.cause;
    throw error;
  }
}

/** Git refuses these before it writes a file. */
function wasRefused(outcome: GitOutcome): boolean {
  return classify(outcome) === 'overwrite' || hasDiverged(outcome);
}

/** A fast-forward starts no operation and leaves no conflict, so any that is there is the user's own. */
async function undoHalfMove(context: Context, git: Git, { id, baseTip, target }: Move): Promise<void> {
  if ((await operationUnderWay(await gitDirAt(git.folder))) !== undefined) return;
  const paths = new Set(pathsOf(await context.history.changes(baseTip, target)));
  for (const { path, index } of (await readStatus(git, 'tracked')).entries) {
    if (index === 'U') paths.delete(path);
  }
  await usingReserve(context, () => restoreCheckout(git, id, target, paths));
}
