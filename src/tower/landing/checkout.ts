import type { Context } from '../context';
import type { Change } from '../git/changes';
import { filesInTheWay } from '../git/collisions';
import { type GitOutcome, splitNul } from '../git/git';
import { takeOut } from '../git/restore';
import { rescueRef, saveUnder, takeSnapshot } from '../git/snapshot';
import { operationUnderWay, pathsOf, readStatus, type StatusEntry } from '../git/status';
import type { CheckoutFacts } from '../rules/gates';

export type CheckoutState = Omit<CheckoutFacts, 'staged' | 'endangered'> & { entries: StatusEntry[] };

/** The user's checkout as it is now. It is the same for every mission, so a listing reads it once. */
export async function readCheckout(context: Context, base: string): Promise<CheckoutState> {
  const { checkout: path, commonDir } = context.repository;
  const [{ branch, entries }, underWay] = await Promise.all([
    readStatus(context.git, 'tracked'),
    operationUnderWay(commonDir),
  ]);
  return {
    path,
    branch,
    entries,
    underWay,
    baseIsAt: branch === base ? undefined : await whereIs(context, base),
  };
}

async function whereIs({ git }: Context, branch: string): Promise<string | undefined> {
  const lines = splitNul(await git.run(['worktree', 'list', '--porcelain', '-z']));
  const position = lines.indexOf(`branch refs/heads/${branch}`);
  return lines
    .findLast((line, index) => index < position && line.startsWith('worktree '))
    ?.slice('worktree '.length);
}

/** What these changes to the base would mean for the checkout. */
export async function checkoutFacts(
  state: CheckoutState,
  base: string,
  changes: readonly Change[],
): Promise<CheckoutFacts> {
  const { entries, ...rest } = state;
  const touched = new Set(pathsOf(changes));
  // A merge moves a submodule's pointer and never its files.
  const edited = entries.filter(
    ({ path, file, submodule }) => file !== '.' && !submodule && touched.has(path),
  );
  return {
    ...rest,
    staged: pathsOf(entries.filter(({ index }) => index !== '.')),
    endangered:
      state.branch === base ? [...pathsOf(edited), ...(await filesInTheWay(state.path, changes))] : [],
  };
}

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
