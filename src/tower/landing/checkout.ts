import type { Git } from '../git/git';
import { removeMergeResult } from '../git/restore';
import { rescueRef, saveUnder, takeSnapshot } from '../git/snapshot';
import { readStatus } from '../git/status';
import { gitDirAt } from '../git/worktrees';

/** Saves one of the user's working trees under a rescue ref, then takes a half-done merge of these paths out of it. */
export async function restoreCheckout(
  git: Git,
  id: string,
  result: string,
  paths: ReadonlySet<string>,
): Promise<void> {
  const { head, entries } = await readStatus(git);
  if (head === undefined || !entries.some(({ path }) => paths.has(path))) return;
  const snapshot = await takeSnapshot(git, await gitDirAt(git.folder));
  await saveUnder(
    git,
    rescueRef(`${id}-checkout`),
    snapshot,
    [head],
    `The checkout after a failed merge of ${id}`,
  );
  await removeMergeResult(git, result, paths);
}
