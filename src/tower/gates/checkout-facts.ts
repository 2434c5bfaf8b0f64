import type { Change } from '../git/changes';
import { filesInTheWay } from '../git/collisions';
import { splitNul } from '../git/git';
import { operationUnderWay, pathsOf, readStatus, type StatusEntry } from '../git/status';
import type { Context } from '../runtime/context';
import type { CheckoutFacts } from './gates';

export type CheckoutState = Omit<CheckoutFacts, 'staged' | 'inTheWay'> & { entries: StatusEntry[] };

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
    inTheWay:
      state.branch === base ? [...pathsOf(edited), ...(await filesInTheWay(state.path, changes))] : [],
  };
}
