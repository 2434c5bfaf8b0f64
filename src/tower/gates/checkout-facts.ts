import type { Change } from '../git/changes';
import { filesInTheWay } from '../git/collisions';
import { operationUnderWay, pathsOf, readStatus, type StatusEntry } from '../git/status';
import { worktreeOfBranch } from '../git/worktrees';
import type { Context } from '../runtime/context';

export interface CheckoutFacts {
  path: string;
  /** Undefined on a detached HEAD. */
  branch?: string;
  /** The worktree that has the base checked out, where the checkout has not. */
  baseIsAt?: string;
  underWay?: string;
  staged: readonly string[];
  /** Files of the user's that the change would overwrite. */
  inTheWay: readonly string[];
}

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
    baseIsAt: branch === base ? undefined : await worktreeOfBranch(context.git, base),
  };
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
