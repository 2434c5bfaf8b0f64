import { differingFrom } from './differences';
import type { Git } from './git';
import type { History } from './history';
import { commitBeingMerged } from './merge';
import { pathsOf, type Status, type StatusEntry } from './status';

/** A merge that is under way in a worktree. Git lists all that it brings in as if the user had changed it. */
export interface OpenMerge {
  ours: string;
  theirs: string;
  /** The tree that git made of both, with markers around each conflict. */
  automatic: string;
  conflicts: string[];
  /** The files that are as the merge brought them in. */
  incoming: string[];
  /** The conflicts, and whatever else differs from git's result. */
  own: StatusEntry[];
}

export async function readOpenMerge(
  { git, history }: { git: Git; history: History },
  gitDir: string,
  { head: ours, entries }: Status,
): Promise<OpenMerge | undefined> {
  const [theirs, ...others] = (await commitBeingMerged(gitDir))?.split('\n') ?? [];
  // Git has no trial for a merge of several branches at once.
  if (!ours || !theirs || others.length > 0) return undefined;
  const { tree: automatic, conflicts: named } = await history.trialMerge(ours, theirs);
  // A file that collides with a folder is set aside as `<path>~<side>`, and the real merge calls our side HEAD.
  const conflicts = named.map((path) => path.replace(`~${ours}`, '~HEAD'));
  const edited = new Set([...conflicts, ...(await differingFrom(git, automatic, entries))]);
  const isOwn = ({ path, index }: StatusEntry): boolean => index === 'U' || edited.has(path);
  const listed = new Set(pathsOf(entries));
  // Git does not list a file that was put back as HEAD has it, though that drops the other side's change.
  const putBack = pathsOf(await history.changes(ours, automatic))
    .filter((path) => !listed.has(path) && !path.endsWith(`~${ours}`))
    .map((path) => ({ path, index: 'M', file: '.', submodule: false }));
  return {
    ours,
    theirs,
    automatic,
    conflicts,
    incoming: pathsOf(entries.filter((entry) => !isOwn(entry))),
    own: [...entries.filter(isOwn), ...putBack],
  };
}
