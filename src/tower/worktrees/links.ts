import { mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { exists, namesIn } from '../../platform/files';
import { checkOutIndex, rebuildIndex } from '../git/files';
import { readLink } from '../git/worktrees';
import type { Worktree } from '../model/records';
import type { Project } from '../runtime/context';
import { DEFAULT_ROOT, gitDirOf, gitIn, type WorktreeLocation } from './location';

/** The git dir that a worktree's `.git` file names. Trust it only right after creation. */
export async function gitNameAt(path: string): Promise<string | undefined> {
  const gitDir = await readLink(join(path, '.git'));
  return gitDir && basename(gitDir);
}

/** The git dirs that git has registered for a folder, however far its creation got. */
export async function gitNamesFor({ repository }: Project, path: string): Promise<string[]> {
  const parent = join(repository.commonDir, 'worktrees');
  const names = await namesIn(parent);
  const targets = await Promise.all(names.map((name) => readLink(join(parent, name, 'gitdir'))));
  return names.filter((_, index) => targets[index] === join(path, '.git'));
}

export async function isLinked(project: Project, location: WorktreeLocation): Promise<boolean> {
  const [dotGit, gitDir] = [join(location.path, '.git'), gitDirOf(project, location)];
  return (await readLink(dotGit)) === gitDir && (await readLink(join(gitDir, 'gitdir'))) === dotGit;
}

/** Where a worktree is now, if it moved along with the checkout's parent folder. */
export async function movedTo(
  { repository }: Project,
  { path }: WorktreeLocation,
): Promise<string | undefined> {
  const moved = join(dirname(repository.checkout), DEFAULT_ROOT, basename(dirname(path)), basename(path));
  return moved !== path && (await exists(moved)) ? moved : undefined;
}

/** Puts back whichever half of a worktree is missing, and links the two. Nothing that exists is lost. */
export async function relink(project: Project, worktree: Worktree): Promise<void> {
  const [dotGit, gitDir] = [join(worktree.path, '.git'), gitDirOf(project, worktree)];
  const [hadFiles, hadGitDir] = await Promise.all([exists(worktree.path), exists(gitDir)]);
  await Promise.all([worktree.path, gitDir].map((folder) => mkdir(folder, { recursive: true })));
  if (!hadGitDir) {
    await writeFile(join(gitDir, 'HEAD'), `ref: refs/heads/${worktree.branch}\n`);
    await writeFile(join(gitDir, 'commondir'), '../..\n');
  }
  await writeFile(join(gitDir, 'gitdir'), `${dotGit.replaceAll('\\', '/')}\n`);
  // Not recursive: if `.git` is a folder, someone made a repository here, and this must fail rather than delete it.
  await rm(dotGit, { force: true });
  await writeFile(dotGit, `gitdir: ${gitDir.replaceAll('\\', '/')}\n`);

  const git = gitIn(project, worktree);
  if (!hadGitDir) await rebuildIndex(git);
  if (!hadFiles) await checkOutIndex(git);
}
