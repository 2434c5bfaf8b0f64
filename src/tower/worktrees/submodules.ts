import { cp, readdir, writeFile } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { exists, isWithin, unlessMissing } from '../../platform/files';
import { commitTreeAsTower, treeOf } from '../git/commits';
import type { Git } from '../git/git';
import { commitHiddenState, unpushedTips } from '../git/hidden-state';
import { headCommit } from '../git/refs';
import { copyCommitsTo, fetchLocalWork, originUrl, setOriginUrl } from '../git/remotes';
import { setWorkingTreeSetting, unsetWorkingTreeSetting, workingTreeSetting } from '../git/settings';
import { rescueRef, type Snapshot, snapshotOfIndex, takeSnapshot } from '../git/snapshot';
import { readStatus } from '../git/status';
import { declaredSubmodules, updateAllSubmodules, updateSubmoduleFrom } from '../git/submodules';
import { filesHeldBy } from '../git/trees';
import { gitDirAt, readGitFile } from '../git/worktrees';
import type { Origin } from '../model/records';
import type { Context, Project } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { gitDirOf, type WorktreeLocation } from './location';

/** Checks out a worktree's submodules, from the checkout's copies where it has them: those may hold unpushed commits. */
export async function initSubmodules(context: Context, path: string): Promise<void> {
  if (!(await exists(join(path, '.gitmodules')))) return;
  // Git notes each submodule in the settings that all worktrees share, and fails while another git writes those.
  await underLock(context, 'submodules', (locked) => checkOutSubmodules(locked, path));
}

async function checkOutSubmodules(project: Context, path: string): Promise<void> {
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
  await updateAllSubmodules(git, project.environment);
}

interface Submodule {
  git: Git;
  gitDir: string;
  /** Its folder in the worktree, with a trailing slash. Undefined where it is not checked out. */
  prefix?: string;
}

/** Every submodule that has a git dir in the worktree's, nested ones too. */
export async function submodulesOf(project: Project, location: WorktreeLocation): Promise<Submodule[]> {
  const found: Submodule[] = [];
  for (const gitDir of await submoduleGitDirs(gitDirOf(project, location))) {
    const folder = resolve(gitDir, (await workingTreeSetting(project.git, gitDir)) ?? '');
    const hasFiles = isWithin(location.path, folder) && (await exists(join(folder, '.git')));
    const prefix = hasFiles ? `${wayFrom(location.path, folder)}/` : undefined;
    found.push({ git: project.git.at(hasFiles ? folder : gitDir, gitDir), gitDir, prefix });
  }
  return found;
}

type SavedSubmodule = NonNullable<Origin['submodules']>[number];

/**
 * A worktree's submodules have object stores of their own. This copies their work to the checkout's.
 * It returns the files that it saved, and what brings each submodule back.
 */
export async function keepSubmoduleWork(
  project: Project,
  location: WorktreeLocation,
  id: string,
  { evenIfClean = false } = {},
): Promise<{ held: string[]; saved: SavedSubmodule[] }> {
  const [held, saved]: [string[][], SavedSubmodule[]] = [[], []];
  for (const submodule of await submodulesOf(project, location)) {
    const { git, gitDir, prefix } = submodule;
    const head = await headCommit(git);
    const commits = [head, ...(await unpushedTips(git))];
    if (prefix === undefined || evenIfClean || (await readStatus(git)).entries.length > 0) {
      const committed = await treeOf(git, head);
      const snapshot: Snapshot =
        prefix === undefined
          ? { files: (await snapshotOfIndex(git, gitDir)) ?? committed }
          : await takeSnapshot(git, gitDir);
      const { files, staged = committed, unfiltered } = snapshot;
      for (const tree of new Set([files, staged])) {
        if (tree !== committed) commits.push(await commitTreeAsTower(git, tree, [head], 'Uncommitted work'));
      }
      const hidden = await commitHiddenState(git, gitDir, [head, ...commits]);
      if (hidden) commits.push(hidden);
      if (prefix !== undefined) {
        held.push((await filesHeldBy(git, snapshot)).map((path) => prefix + path));
        saved.push({ prefix, commit: head, ...(files !== committed && { files, unfiltered }) });
      }
    }
    const twin = await twinInCheckout(project, location, submodule);
    await copyCommitsTo(git, twin, commits, rescueRef(id));
    // The commits hold only pointers to these.
    const [largeFiles, twinsLargeFiles] = [join(gitDir, 'lfs', 'objects'), join(twin, 'lfs', 'objects')];
    if (await exists(largeFiles)) await cp(largeFiles, twinsLargeFiles, { recursive: true, force: false });
  }
  return { held: held.flat(), saved };
}

/** The git dir of the same submodule in the checkout, which is made if there is none. */
export async function twinInCheckout(
  project: Project,
  location: WorktreeLocation,
  { gitDir, prefix }: Submodule,
): Promise<string> {
  const { checkout, commonDir } = project.repository;
  if (prefix !== undefined && (await exists(join(checkout, prefix, '.git')))) {
    return gitDirAt(resolve(checkout, prefix));
  }
  const twin = join(commonDir, relative(gitDirOf(project, location), gitDir));
  if (await exists(twin)) return twin;
  await cp(gitDir, twin, { recursive: true, filter: (source) => source !== join(gitDir, 'modules') });
  await unsetWorkingTreeSetting(project.git, twin);
  return twin;
}

/** A submodule's folder and its git dir name each other by relative paths, which a move of either breaks. */
export async function relinkSubmodules(project: Project, folder: string, gitDir: string): Promise<void> {
  if (!(await exists(join(folder, '.gitmodules')))) return;
  for (const { section, path } of await declaredSubmodules(project.git, folder)) {
    const modules = join(gitDir, 'modules');
    const [ownFolder, ownGitDir] = [join(folder, path), join(modules, section.slice('submodule.'.length))];
    const isInside = isWithin(folder, ownFolder) && isWithin(modules, ownGitDir);
    if (!isInside || !(await exists(ownGitDir)) || !(await readGitFile(join(ownFolder, '.git')))) continue;
    await setWorkingTreeSetting(project.git, ownGitDir, wayFrom(ownGitDir, ownFolder));
    await writeFile(join(ownFolder, '.git'), `gitdir: ${wayFrom(ownFolder, ownGitDir)}\n`);
    await relinkSubmodules(project, ownFolder, ownGitDir);
  }
}

function wayFrom(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}

/** The git dirs of the submodules that a git dir holds, at any depth. */
export function submoduleGitDirs(gitDir: string): Promise<string[]> {
  return gitDirsUnder(join(gitDir, 'modules'));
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
