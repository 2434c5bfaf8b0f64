import { CodedError, messageOf, stepsForDisk } from '../../platform/errors';
import { listFirstFew } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { classify, type Git, GitError } from '../git/git';
import { removeMergeResult } from '../git/restore';
import { rescueRef, saveUnder, takeSnapshot } from '../git/snapshot';
import { pathsOf, readStatus } from '../git/status';
import { gitDirAt } from '../git/worktrees';
import { REPAIR } from '../model/steps';

/** Saves one of the user's working trees under a rescue ref, then takes a half-done merge of these paths out of it. */
export async function restoreCheckout(
  git: Git,
  id: string,
  result: string,
  paths: ReadonlySet<string>,
): Promise<void> {
  const { head, entries } = await readStatus(git);
  const changed = pathsOf(entries).filter((path) => paths.has(path));
  if (head === undefined || changed.length === 0) return;
  try {
    await saveCheckout(git, id, head);
    await removeMergeResult(git, result, paths);
  } catch (cause) {
    throw new CodedError(
      'git-failed',
      `The merge was cut short, and these files in ${git.folder} may be half written: ${listFirstFew(changed)}. ${messageOf(cause)}`,
      { cause, steps: [step('Do not commit them.'), REPAIR] },
    );
  }
}

/** On a full disk the repair goes ahead without this copy, since it deletes only what a commit holds. */
async function saveCheckout(git: Git, id: string, head: string): Promise<void> {
  try {
    const snapshot = await takeSnapshot(git, await gitDirAt(git.folder));
    await saveUnder(
      git,
      rescueRef(`${id}-checkout`),
      snapshot,
      [head],
      `The checkout after a failed merge of ${id}`,
    );
  } catch (error) {
    const isTheDisk = error instanceof GitError ? classify(error.cause) === 'disk' : stepsForDisk(error);
    if (!isTheDisk) throw error;
  }
}
