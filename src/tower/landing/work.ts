import type { Refusal } from '../gates/blockers';
import { commitTreeAsUser } from '../git/commits';
import { combine, type Fork } from '../git/fork';
import type { Git } from '../git/git';
import { replay } from '../git/replay';
import type { Mission } from '../model/records';
import type { Context } from '../runtime/context';
import { regenerateLockfiles } from './lockfiles';
import { squashMessage } from './messages';

/** A mission's commits, and the commit on top of which they are wanted. */
export interface Work {
  fork: Fork;
  tip: string;
  onto: string;
}

export interface Combined {
  ok: true;
  /** With conflict markers, where it is not clean. */
  tree: string;
  clean: boolean;
  conflicts: string[];
  /** The lockfiles that conflicted, and that Tower made again. */
  regenerated: string[];
}

/** The tree that `onto` would have with the work in it. No branch or file of anyone's is touched. */
export async function combineWork(context: Context, id: string, work: Work): Promise<Combined | Refusal> {
  const trial = await combine(context.history, work.onto, work.fork, work.tip);
  if (trial.clean) return { ok: true, ...trial, regenerated: [] };
  const settled = await regenerateLockfiles(context, id, work, trial);
  if (!settled.ok) return settled;
  return settled.tree === undefined
    ? { ok: true, ...trial, regenerated: [] }
    : { ok: true, tree: settled.tree, clean: true, conflicts: [], regenerated: trial.conflicts };
}

/** The work's commits, copied one by one. Undefined where only a merge or a squash gives the combined tree. */
export function replayWork(
  { history }: Context,
  git: Git,
  { fork, tip, onto }: Work,
  { tree, regenerated }: Pick<Combined, 'tree' | 'regenerated'>,
  sign: boolean,
): Promise<string | undefined> {
  return replay(git, history, { fork: fork.commit, tip, onto, tree, regenerated, sign });
}

/**
 * A new tip for the work that has the combined tree and holds `onto`. Its commits are copied if they can be.
 * If not, `onto` is merged in, unless that would keep commits which the base has dropped: then they become one.
 */
export async function rebuildWork(
  context: Context,
  git: Git,
  work: Work,
  combined: Pick<Combined, 'tree' | 'regenerated'>,
  { mission, base, sign }: { mission: Mission; base: string; sign: boolean },
): Promise<string> {
  const replayed = await replayWork(context, git, work, combined, sign);
  if (replayed !== undefined) return replayed;
  const { tree } = combined;
  if (work.fork.isInBase) {
    const message = `Merge ${base} into ${mission.worktree?.branch ?? mission.id}`;
    return commitTreeAsUser(git, { tree, parents: [work.tip, work.onto], message, sign });
  }
  const message = squashMessage({ mission, base, template: '' }, await firstMessageOf(context, work));
  return commitTreeAsUser(git, { tree, parents: [work.onto], message, sign });
}

/** The message of the work's oldest commit. */
export async function firstMessageOf({ history }: Context, { fork, tip }: Work): Promise<string | undefined> {
  return (await history.commits({ tip, excluding: fork.commit, firstParent: true })).at(-1)?.message;
}
