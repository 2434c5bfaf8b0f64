import { cp, readdir } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { exists, unlessMissing } from '../../platform/files';
import { commitTreeAsTower } from '../git/commits';
import type { Git } from '../git/git';
import { localTips } from '../git/refs';
import { copyCommitsTo, fetchLocalWork, originUrl, setOriginUrl } from '../git/remotes';
import { unsetWorkingTreeSetting, workingTreeSetting } from '../git/settings';
import { rescueRef, takeSnapshot } from '../git/snapshot';
import { readStatus } from '../git/status';
import { declaredSubmodules, updateAllSubmodules, updateSubmoduleFrom } from '../git/submodules';
import type { Project } from '../runtime/context';
import { gitDirOf, type WorktreeLocation } from './location';

/** Checks out a worktree's submodules, from the checkout's copies where it has them: those may hold unpushed commits. */
export async function initSubmodules(project: Project, path: string): Promise<void> {
  if (!(await exists(join(path, '.gitmodules')))) return;
  const git = project.git.at(path);
  for (const submodule of await declaredSubmodules(git)) {
    const inCheckout = join(project.repository.checkout, submodule.path);
    const inWorktree = join(path, submodule.path);
    if (!(await exists(join(inCheckout, '.git'))) || !(await exists(inWorktree))) continue;
    if (await exists(join(inWorktree, '.git'))) await fetchLocalWork(git.at(inWorktree), inCheckout);
    await updateSubmoduleFrom(git, submodule, inCheckout);
    // A clone of the checkout's copy has that copy as its origin, so it is given the real one.
    const origin = await originUrl(git.at(inCheckout));
    if (origin) await setOriginUrl(git.at(inWorktree), origin);
  }
  await updateAllSubmodules(git);
}

/** A worktree's submodules have object stores of their own. This copies their work to the checkout's. */
export async function keepSubmoduleWork(
  project: Project,
  location: WorktreeLocation,
  id: string,
): Promise<void> {
  const { checkout, commonDir } = project.repository;
  const root = gitDirOf(project, location);
  for (const gitDir of await gitDirsUnder(join(root, 'modules'))) {
    const folder = resolve(gitDir, (await workingTreeSetting(project.git, gitDir)) ?? '');
    const hasFiles = folder !== gitDir && (await exists(join(folder, '.git')));
    const git = project.git.at(hasFiles ? folder : gitDir, gitDir);

    const inCheckout = join(checkout, relative(location.path, folder));
    const isCheckedOut = hasFiles && (await exists(join(inCheckout, '.git')));
    const destination = isCheckedOut ? inCheckout : join(commonDir, relative(root, gitDir));
    if (!(await exists(destination))) {
      await cp(gitDir, destination, {
        recursive: true,
        filter: (source) => source !== join(gitDir, 'modules'),
      });
      await unsetWorkingTreeSetting(project.git, destination);
    }
    const commits = [...(await localTips(git)), ...(hasFiles ? await uncommittedWork(git, gitDir) : [])];
    await copyCommitsTo(git, destination, commits, rescueRef(id));
  }
}

async function uncommittedWork(git: Git, gitDir: string): Promise<string[]> {
  const { head, entries } = await readStatus(git);
  if (head === undefined || entries.length === 0) return [];
  return [await commitTreeAsTower(git, (await takeSnapshot(git, gitDir)).files, [head], 'Uncommitted work')];
}

async function gitDirsUnder(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? []) {
    if (!entry.isDirectory()) continue;
    const path = join(folder, entry.name);
    const isGitDir = await exists(join(path, 'HEAD'));
    found.push(...(isGitDir ? [path] : []), ...(await gitDirsUnder(isGitDir ? join(path, 'modules') : path)));
  }
  return found;
}
