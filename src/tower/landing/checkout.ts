import type { GitOutcome } from '../git/git';
import { takeOut } from '../git/restore';
import { rescueRef, saveUnder, takeSnapshot } from '../git/snapshot';
import { readStatus } from '../git/status';
import type { Context } from '../runtime/context';

/** Runs `git merge` so that the user's settings cannot change what it merges. Their hooks and signing apply. */
export function gitMerge(git: Context['git'], branch: string, args: readonly string[]): Promise<GitOutcome> {
  const options = ['--no-edit', '--no-autostash', '--no-squash', '--no-stat', '--no-log', '--strategy=ort'];
  const config = [...(git.options.config ?? []), `branch.${branch}.mergeOptions=`, 'rerere.enabled=false'];
  return git.with({ config }).attempt(['merge', ...options, ...args]);
}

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
  await takeOut(git, result, paths);
}
