import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { exists, unlessMissing } from '../../platform/files';
import type { Project } from '../runtime/context';
import { gitNamesFor } from '../worktrees/links';
import { gitDirOf, type WorktreeLocation } from '../worktrees/location';
import type { TheirWorktree } from './their-format';

/** Where a worktree of dsh-tower's is, and which git dir is its own. It stays where it is. */
export async function locateWorktree(
  project: Project,
  id: string,
  theirs: TheirWorktree,
): Promise<WorktreeLocation> {
  const absolute = (path: string): string => resolve(project.repository.checkout, path);
  const recorded = absolute(theirs.realPath ?? theirs.path);
  const path = (await unlessMissing(realpath(recorded))) ?? recorded;
  for (const spelling of new Set([path, recorded, absolute(theirs.path)])) {
    const [gitName] = await gitNamesFor(project, spelling);
    if (gitName !== undefined) return { path, gitName };
  }
  // Git has forgotten it. Doctor will make its git dir, which must not be that of another worktree.
  let gitName = `${id}-imported`;
  while (await exists(gitDirOf(project, { path, gitName }))) gitName += '_';
  return { path, gitName };
}
