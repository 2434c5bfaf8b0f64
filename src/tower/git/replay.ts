import { authorOf, commitTreeAsUser, treeOf } from './commits';
import type { Git } from './git';
import type { History } from './history';
import { withFilesFrom } from './trees';

export interface Replay {
  fork: string;
  tip: string;
  onto: string;
  /** The tree that the last commit must have. */
  tree: string;
  /** Files that were made again. Each commit that changes one gets it as `tree` has it. */
  regenerated: readonly string[];
  sign: boolean;
}

const MOST_COMMITS = 100;

/**
 * Copies the commits from `fork` to `tip` onto another commit, in the object store alone, and returns the last.
 * Undefined where that would not give exactly the expected tree.
 */
export async function replay(git: Git, history: History, request: Replay): Promise<string | undefined> {
  const { fork, tip, onto, regenerated, sign } = request;
  const own = await history.commits({ tip, excluding: fork, limit: MOST_COMMITS + 1 });
  // A merge commit can hold changes of its own, which a replay would drop.
  if (own.length > MOST_COMMITS || own.some(({ parents }) => parents.length !== 1)) return undefined;

  let last = { commit: onto, tree: await treeOf(git, onto) };
  for (const {
    commit,
    parents: [parent = ''],
    message,
  } of own.reverse()) {
    const [applied, changes, author] = await Promise.all([
      history.applyChange(last.tree, parent, commit),
      history.changes(parent, commit),
      authorOf(git, commit),
    ]);
    const { clean, conflicts } = applied;
    const isOnlyInRegenerated = conflicts.length > 0 && conflicts.every((path) => regenerated.includes(path));
    if (!clean && !isOnlyInRegenerated) return undefined;
    const remade = regenerated.filter((path) => changes.some((change) => change.path === path));
    const tree =
      remade.length > 0 ? await withFilesFrom(git, applied.tree, request.tree, remade) : applied.tree;
    const isThereAlready = tree === last.tree && changes.length > 0;
    if (isThereAlready) continue;
    last = {
      commit: await commitTreeAsUser(git, { tree, parents: [last.commit], message, author, sign }),
      tree,
    };
  }
  return last.tree === request.tree ? last.commit : undefined;
}
