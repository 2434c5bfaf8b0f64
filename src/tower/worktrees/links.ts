import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { exists, namesIn, unlessMissing, writeAtomic } from '../../platform/files';
import { withScratchFolder } from '../../platform/scratch';
import { checkOutIndex } from '../git/files';
import { hasCryptKeys, lendCryptKeys } from '../git/git-crypt';
import { attachHead, branchRef } from '../git/refs';
import { renewIndex } from '../git/sparse';
import { gitDirAt, readGitFile, registerWorktree } from '../git/worktrees';
import type { Worktree } from '../model/records';
import type { Context, Project } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { DEFAULT_ROOT, gitDirOf, gitIn, type WorktreeLocation, worktreesRoot } from './location';
import { relinkSubmodules } from './submodules';

/** The git dir that a worktree's `.git` file names. Trust it only right after creation. */
export async function gitNameAt(path: string): Promise<string | undefined> {
  const gitDir = await readGitFile(join(path, '.git'));
  return gitDir && basename(gitDir);
}

/** The git dirs that git has registered for a folder, however far its creation got. */
export async function gitNamesFor({ repository }: Project, path: string): Promise<string[]> {
  const parent = join(repository.commonDir, 'worktrees');
  const names = await namesIn(parent);
  const targets = await Promise.all(names.map((name) => readGitFile(join(parent, name, 'gitdir'))));
  return names.filter((_, index) => targets[index] === join(path, '.git'));
}

export async function isLinked(project: Project, location: WorktreeLocation): Promise<boolean> {
  const [dotGit, gitDir] = [join(location.path, '.git'), gitDirOf(project, location)];
  if ((await readGitFile(dotGit)) !== gitDir || (await readGitFile(join(gitDir, 'gitdir'))) !== dotGit) {
    return false;
  }
  return !(await hasCryptKeys(await gitDirAt(project.repository.checkout))) || hasCryptKeys(gitDir);
}

/** Where a worktree is now, if it was moved: by git, by hand, or along with the folder of all worktrees. */
export async function movedTo(context: Context, location: WorktreeLocation): Promise<string | undefined> {
  const { checkout, foundIn } = context.repository;
  const [gitDir, parent] = [gitDirOf(context, location), dirname(location.path)];
  const known = await readGitFile(join(gitDir, 'gitdir'));
  const siblings = (await namesIn(parent)).map((name) => join(parent, name));
  for (const folder of [...(known === undefined ? [] : [dirname(known)]), foundIn, ...siblings]) {
    const pointsHere = (await readGitFile(join(folder, '.git')).catch(() => undefined)) === gitDir;
    if (pointsHere && folder !== location.path) return realpath(folder);
  }
  for (const root of [worktreesRoot(context), join(dirname(checkout), DEFAULT_ROOT)]) {
    const along = await unlessMissing(realpath(join(root, basename(parent), basename(location.path))));
    if (along !== undefined && along !== location.path) return along;
  }
  return undefined;
}

/** Puts back whichever half of a worktree is missing, and links the two. Nothing that exists is lost. */
export async function relink(context: Context, worktree: Worktree): Promise<void> {
  const [dotGit, gitDir] = [join(worktree.path, '.git'), gitDirOf(context, worktree)];
  const hadFiles = await exists(worktree.path);
  if (!(await exists(gitDir))) await makeGitDir(context, worktree);
  await mkdir(worktree.path, { recursive: true });
  await relinkSubmodules(context, worktree.path, gitDir);
  await writeAtomic(join(gitDir, 'gitdir'), `${dotGit.replaceAll('\\', '/')}\n`);
  // Not recursive: if `.git` is a folder, someone made a repository here, and this must fail rather than delete it.
  await rm(dotGit, { force: true });
  await writeFile(dotGit, `gitdir: ${gitDir.replaceAll('\\', '/')}\n`);
  await lendCryptKeys(await gitDirAt(context.repository.checkout), gitDir);

  const git = gitIn(context, worktree);
  if (!(await exists(join(gitDir, 'index')))) {
    if (await context.history.resolve(branchRef(worktree.branch))) await attachHead(git, worktree.branch);
    await renewIndex(git);
  }
  if (!hadFiles) await checkOutIndex(git);
}

/** Only git knows how this repository stores refs. It names a git dir after a folder, which has to be empty. */
async function makeGitDir(context: Context, { gitName, baseCommit }: Worktree): Promise<void> {
  await withScratchFolder(async (scratch) => {
    const worktree = { path: join(scratch, gitName), start: baseCommit };
    await underLock(context, 'worktrees', ({ git }) => registerWorktree(git, worktree));
  });
}
