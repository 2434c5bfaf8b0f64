import { CodedError } from '../../platform/errors';
import { checkedOutBranch } from '../git/refs';
import { assertGitIsRecent } from '../git/repository';
import type { Ledger } from '../store/ledger';
import type { Context } from './context';

export function currentBranch({ git }: Context): Promise<string | undefined> {
  return checkedOutBranch(git);
}

/** The branch that would become the base: the one named, else the checkout's. It must have a commit. */
export async function chooseBase(context: Context, named?: string): Promise<string> {
  await assertGitIsRecent(context.git);
  const base = named ?? (await currentBranch(context));
  if (base === undefined) {
    throw new CodedError(
      'not-initialized',
      'The checkout is on a detached HEAD. Switch to the branch that missions should merge into, then try again.',
    );
  }
  if ((await context.history.tips([base])).has(base)) return base;
  throw base === (await currentBranch(context))
    ? new CodedError('repo-invalid', `${base} has no commit yet. Make a first commit, then try again.`)
    : new CodedError(
        'invalid-argument',
        `There is no local branch ${base}. Name one that \`git branch\` lists.`,
      );
}

export function adoptBase(ledger: Ledger, base: string): void {
  ledger.state.base = base;
  ledger.log(undefined, `base set to ${base}`);
}

/** What to store as a mission's `base` for a branch that was named: nothing where it is the repository's. */
export async function missionBase(
  context: Context,
  ledger: Ledger,
  repositoryBase: string,
  named: string | undefined,
): Promise<string | undefined> {
  if (named === undefined || named === repositoryBase) return undefined;
  const owner = ledger.state.missions.find(({ worktree }) => worktree?.branch === named);
  if (!owner) return chooseBase(context, named);
  throw new CodedError(
    'invalid-argument',
    `${named} is the branch of ${owner.id}, so it cannot be a base. To build on that work, make ${owner.id} a dependency.`,
  );
}
