import type { Change } from '../git/changes';
import { filesInTheWay } from '../git/collisions';
import { operationUnderWay, pathsOf, readStatus, type StatusEntry } from '../git/status';
import { gitDirAt, worktreeOfBranch } from '../git/worktrees';
import type { Context } from '../runtime/context';

export interface CheckoutFacts {
  path: string;
  /** Undefined on a detached HEAD. */
  branch?: string;
  /** Whether `merge.requireCheckout` is met. In a bare repository, any worktree that has the base meets it. */
  isOnBase: boolean;
  /** The working tree that has the base: the checkout, or another of the user's. The rest is about that one. */
  baseIsAt?: string;
  underWay?: string;
  /** Files of the user's that the change would overwrite. */
  inTheWay: readonly string[];
}

export type CheckoutState = Omit<CheckoutFacts, 'inTheWay'> & { entries: StatusEntry[] };

/** The user's files as they are now. They are the same for every mission of a base, so a listing reads them once. */
export async function readCheckout({ git, repository }: Context, base: string): Promise<CheckoutState> {
  const path = repository.checkout;
  const { branch, entries } = await readStatus(git, 'tracked');
  const baseIsAt = branch === base ? path : await worktreeOfBranch(git, base);
  if (baseIsAt === undefined) return { path, branch, isOnBase: false, entries: [] };
  return {
    path,
    branch,
    isOnBase: branch === base || repository.isBare,
    baseIsAt,
    underWay: await operationUnderWay(await gitDirAt(baseIsAt)),
    entries: baseIsAt === path ? entries : (await readStatus(git.at(baseIsAt), 'tracked')).entries,
  };
}

/** What these changes to the base would mean for the user's files. */
export async function checkoutFacts(
  state: CheckoutState,
  changes: readonly Change[],
): Promise<CheckoutFacts> {
  const { entries, ...rest } = state;
  if (state.baseIsAt === undefined) return { ...rest, inTheWay: [] };
  const touched = new Set(pathsOf(changes));
  // A merge moves a submodule's pointer and never its files.
  const edited = entries.filter(
    ({ path, index, submodule }) => touched.has(path) && (!submodule || index !== '.'),
  );
  return {
    ...rest,
    inTheWay: [...new Set([...pathsOf(edited), ...(await filesInTheWay(state.baseIsAt, changes))])],
  };
}
