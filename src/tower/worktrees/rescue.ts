import { exists } from '../../platform/files';
import { commitTreeAsTower, treeOf } from '../git/commits';
import { assertNotLockedOut } from '../git/git-crypt';
import { commitHiddenState } from '../git/hidden-state';
import { missingObjects } from '../git/objects';
import { branchRef } from '../git/refs';
import { rescueRef, saveUnder, type Snapshot, snapshotOfIndex, takeSnapshot } from '../git/snapshot';
import { filesHeldBy } from '../git/trees';
import type { Origin, Worktree } from '../model/records';
import type { Context } from '../runtime/context';
import { editedCopies } from './copies';
import { gitDirOf, gitIn, isPresent, type WorktreeLocation } from './location';
import { keepSubmoduleWork } from './submodules';

/** A mission's worktree, or a spare, which has no branch yet. */
export type Rescuable = WorktreeLocation & Pick<Worktree, 'baseCommit'> & { branch?: string };

export interface Rescued {
  /** What a new worktree needs to bring the work back. Undefined where nothing was left to save. */
  origin?: Origin;
  /** Whether a ref now has this file as it was on disk. No other file may be deleted or overwritten. */
  holds: (path: string) => boolean;
}

/** Saves a worktree's commits, index, files and hidden state under the mission's rescue ref. */
export async function rescue(
  context: Context,
  id: string,
  worktree: Rescuable,
  why: string,
): Promise<Rescued> {
  const { history, git } = context;
  const [tip, ownHead] = await Promise.all([
    worktree.branch === undefined ? undefined : history.resolve(`${branchRef(worktree.branch)}^{commit}`),
    history.resolve(`worktrees/${worktree.gitName}/HEAD^{commit}`),
  ]);
  const gitDir = gitDirOf(context, worktree);
  const hasGitDir = await exists(gitDir);
  const head = ownHead ?? tip ?? (hasGitDir ? worktree.baseCommit : undefined);
  if (head === undefined) return { holds: () => false };

  const isThere = await isPresent(context, worktree);
  if (isThere) await assertNotLockedOut(gitDir);
  const snapshot: Snapshot = isThere
    ? await takeSnapshot(gitIn(context, worktree), gitDir, await editedCopies(context, worktree, id))
    : // The folder was deleted by hand, but its index may still hold staged work.
      { files: (await snapshotOfIndex(git, gitDir)) ?? (await treeOf(git, head)) };
  const commits = [head, tip ?? head, ...(await landedCommit(context, id))] as const;
  const hidden = hasGitDir && (await commitHiddenState(git, gitDir, [...commits, rescueRef(id)]));
  await saveUnder(git, rescueRef(id), snapshot, [...commits, ...(hidden ? [hidden] : [])], `${id}: ${why}`);
  const submodules = await keepSubmoduleWork(context, worktree, id, { evenIfClean: isThere });

  const held = new Set(isThere ? [...(await filesHeldBy(git, snapshot)), ...submodules.held] : []);
  // On macOS git composes the accents in a name, and the disk may not.
  const holds = (path: string): boolean =>
    held.has(path) || (process.platform === 'darwin' && held.has(path.normalize()));
  const { unfiltered = [] } = snapshot;
  const rest = {
    start: worktree.baseCommit,
    ...(unfiltered.length > 0 && { unfiltered }),
    ...(submodules.saved.length > 0 && { submodules: submodules.saved }),
  };
  if (tip === undefined || (await history.contains(head, tip))) {
    return { origin: { commit: head, files: snapshot.files, ...rest }, holds };
  }

  // HEAD had left the branch. Both lines of work come back: the branch as commits, the rest as changes.
  const detached = await commitTreeAsTower(git, snapshot.files, [head], why);
  const { tree } = await history.trialMerge(tip, detached);
  await saveUnder(git, `refs/tower/origin/${id}`, { files: tree }, [tip], `${id}: ${why}`);
  return { origin: { commit: tip, files: tree, ...rest }, holds };
}

/** Undo needs the commit that landed, even after the base was rewritten and `git gc` has run. */
async function landedCommit({ store, git }: Context, id: string): Promise<string[]> {
  const commit = (await store.read()).findMission(id)?.landed?.after;
  return commit === undefined || (await missingObjects(git, [commit])).length > 0 ? [] : [commit];
}
