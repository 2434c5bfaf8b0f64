import { ScratchObjects } from '../git/scratch-objects';
import type { Project } from './context';

/**
 * For work that only looks. Its trial merges stay out of the repository, and can be read until Tower is disposed,
 * since the editor shows some of them as diffs. Work that moves a ref must never use the result.
 */
export function onlyLooking<T extends Project>(project: T, scratch = project.scratchObjects): T {
  const git = project.git.with({ scratch });
  return { ...project, git, history: project.history.withScratch(scratch) };
}

/** The same, for work whose result names no object. Its trial merges are deleted as soon as it ends. */
export async function withScratchObjects<T>(
  project: Project,
  work: (looking: Project) => Promise<T>,
): Promise<T> {
  const scratch = new ScratchObjects(project.scratchObjects.repositoryObjects);
  try {
    return await work(onlyLooking(project, scratch));
  } finally {
    await scratch.remove();
  }
}
