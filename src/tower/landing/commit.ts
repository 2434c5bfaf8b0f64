import { inCheckWorktree } from '../checks/check-worktree';
import { type Refusal, refuse } from '../gates/blockers';
import { commitTreeAsUser } from '../git/commits';
import { classify, type Git, GitError } from '../git/git';
import { hooksFor, runCommitHooks } from '../git/hooks';
import { hooksFolder, signsCommits, withHooksFrom } from '../git/settings';
import type { Context } from '../runtime/context';
import { environmentIn } from '../worktrees/environment';
import { gitDirOf } from '../worktrees/location';
import { explainFailure, hookRefused } from './failures';

/** How the user makes commits in the checkout. */
export interface Habits {
  hooks: string;
  sign: boolean;
}

export interface Draft {
  /** The mission whose logs get the set-up's output. */
  id: string;
  tree: string;
  parent: string;
  /** The second parent, for a merge. */
  merging?: string;
  message: string;
  workedIn: readonly Git[];
}

export interface Committed {
  ok: true;
  commit: string;
  /** No hook or signer ran, so no time has passed to speak of. */
  wasInstant: boolean;
}

export async function readHabits({ git }: Context): Promise<Habits> {
  const [hooks, sign] = await Promise.all([hooksFolder(git), signsCommits(git)]);
  return { hooks, sign };
}

/**
 * Makes a commit as the user would, with their hooks and signing, and away from their files. A hook may refuse it
 * or change its message. Its tree is always the one that the gates judge.
 */
export async function makeCommit(
  context: Context,
  habits: Habits,
  draft: Draft,
): Promise<Committed | Refusal> {
  const { id, tree, parent, merging } = draft;
  const hooks = await hooksFor(habits.hooks, draft);
  let { message } = draft;
  if (hooks.length > 0) {
    // A hook manager keeps its programs among the installed dependencies, which a mission's worktree may lack.
    const content = { id, head: parent, tree, dependenciesFrom: [...draft.workedIn, context.git] };
    const verdict = await inCheckWorktree(context, content, async (locked, worktree) => {
      const isolated = worktree.git.with({ inherited: environmentIn(locked, id, worktree) });
      const git = withHooksFrom(withMergeDeadline(locked, isolated), habits.hooks);
      const said = await runCommitHooks(git, gitDirOf(locked, worktree), hooks, draft);
      return typeof said === 'string' ? { ok: true as const, message: said } : refuse(hookRefused(said));
    });
    if (!verdict.ok) return verdict;
    ({ message } = verdict);
  }
  const parents = merging === undefined ? [parent] : [parent, merging];
  return asUser(context, habits, async (git) => ({
    ok: true,
    commit: await commitTreeAsUser(git, { tree, parents, message, sign: habits.sign }),
    wasInstant: hooks.length === 0 && !habits.sign,
  }));
}

/** Runs work that makes commits, and turns a signer that fails or hangs into a refusal. */
export async function asUser<T>(
  context: Context,
  { sign }: Habits,
  work: (git: Git) => Promise<T>,
): Promise<T | Refusal> {
  try {
    return await work(sign ? withMergeDeadline(context, context.git) : context.git);
  } catch (error) {
    if (!sign || !(error instanceof GitError) || error.cause.args[0] !== 'commit-tree') throw error;
    const cause = classify(error.cause);
    return refuse(explainFailure(error.cause, cause === 'other' ? 'signing' : cause));
  }
}

export function withMergeDeadline({ config }: Context, git: Git): Git {
  return git.with({ timeoutMs: config['merge.timeoutMs'] });
}
