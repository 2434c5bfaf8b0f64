import { join } from 'node:path';
import { exists } from '../../platform/files';
import { commitTreeAsTower, treeOf } from '../git/commits';
import { stagedTree } from '../git/files';
import { branchRef } from '../git/refs';
import { rescueRef, saveUnder, type Snapshot, takeSnapshot, withScratchIndex } from '../git/snapshot';
import type { Origin, Worktree } from '../model/records';
import type { Context } from '../runtime/context';
import { editedCopies } from './copies';
import { gitDirOf, gitIn, isPresent } from './location';
import { keepSubmoduleWork } from './submodules';

/**
 * Saves a worktree's commits, index and files under the mission's rescue ref, and returns what a new
 * worktree needs to bring them back. Undefined where nothing is left to save.
 */
export async function rescue(
  context: Context,
  id: string,
  worktree: Worktree,
  why: string,
): Promise<Origin | undefined> {
  const { history, git } = context;
  const [tip, ownHead] = await Promise.all([
    history.resolve(branchRef(worktree.branch)),
    history.resolve(`worktrees/${worktree.gitName}/HEAD`),
  ]);
  const head = ownHead ?? tip ?? ((await exists(worktree.path)) ? worktree.baseCommit : undefined);
  if (head === undefined) return undefined;

  const snapshot = await snapshotOf(context, id, worktree, head);
  await saveUnder(git, rescueRef(id), snapshot, [head, tip ?? head], `${id}: ${why}`);
  await keepSubmoduleWork(context, worktree, id);
  if (tip === undefined || (await history.contains(head, tip))) {
    return { commit: head, files: snapshot.files, start: worktree.baseCommit };
  }

  // HEAD had left the branch. Both lines of work come back: the branch as commits, the rest as changes.
  const detached = await commitTreeAsTower(git, snapshot.files, [head], why);
  const { tree } = await history.trialMerge(tip, detached);
  await saveUnder(git, `refs/tower/origin/${id}`, { files: tree }, [tip], `${id}: ${why}`);
  return { commit: tip, files: tree, start: worktree.baseCommit };
}

async function snapshotOf(context: Context, id: string, worktree: Worktree, head: string): Promise<Snapshot> {
  const gitDir = gitDirOf(context, worktree);
  if (await isPresent(context, worktree)) {
    return takeSnapshot(gitIn(context, worktree), gitDir, await editedCopies(context, worktree, id));
  }
  // The folder was deleted by hand, but its index may still hold staged work.
  const index = join(gitDir, 'index');
  const staged = (await exists(index)) ? await withScratchIndex(context.git, index, stagedTree) : undefined;
  return { files: staged ?? (await treeOf(context.git, head)) };
}
