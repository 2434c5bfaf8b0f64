import { checkOutSparsePaths } from '../git/sparse';
import { isExclusion, rootOf } from '../rules/scope';
import type { Project } from '../runtime/context';
import { gitDirOf, gitIn, type WorktreeLocation } from './location';

/** A worktree inherits the checkout's sparse cone, which may leave out the very files that the mission is for. */
export function checkOutScope(
  project: Project,
  location: WorktreeLocation,
  scope: readonly string[],
): Promise<void> {
  const roots = scope.filter((glob) => !isExclusion(glob)).map(rootOf);
  return checkOutSparsePaths(gitIn(project, location), gitDirOf(project, location), roots);
}
