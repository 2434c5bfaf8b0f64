import { removeMergeResult } from '../git/restore';
import { rescueRef, saveUnder, takeSnapshot } from '../git/snapshot';
import { readStatus } from '../git/status';
import type { Context } from '../runtime/context';

/** Saves the checkout under a rescue ref, then takes a failed merge of these paths out of it. */
export async function restoreCheckout(
  context: Context,
  id: string,
  result: string,
  paths: ReadonlySet<string>,
): Promise<void> {
  const { git, repository } = context;
  const { head, entries } = await readStatus(git);
  if (head === undefined || !entries.some(({ path }) => paths.has(path))) return;
  const snapshot = await takeSnapshot(git, repository.commonDir);
  await saveUnder(
    git,
    rescueRef(`${id}-checkout`),
    snapshot,
    [head],
    `The checkout after a failed merge of ${id}`,
  );
  await removeMergeResult(git, result, paths);
}
