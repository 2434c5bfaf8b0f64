import { createHash } from 'node:crypto';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { CodedError } from '../../platform/errors';
import { expandHome, exists, isWithin, unlessMissing } from '../../platform/files';
import type { Git } from '../git/git';
import { assertNotLockedOut } from '../git/git-crypt';
import { hooksFolder, withHooksFrom } from '../git/settings';
import { readGitFile } from '../git/worktrees';
import type { Mission, Worktree } from '../model/records';
import { REPAIR, spawnStep } from '../model/steps';
import type { Context, Project } from '../runtime/context';

/** Enough to reach a worktree's files and its git dir. */
export type WorktreeLocation = Pick<Worktree, 'path' | 'gitName' | 'madeBy'>;

export const DEFAULT_ROOT = '.dsh-tower-worktrees';

type Configured = Pick<Context, 'repository' | 'config'>;

export function worktreesRoot({ repository, config }: Configured): string {
  const { checkout, commonDir } = repository;
  const configured = expandHome(config['worktrees.root']);
  const root = configured ? resolve(checkout, configured) : join(dirname(checkout), DEFAULT_ROOT);
  if (isWithin(commonDir, root)) {
    throw new CodedError(
      'config-invalid',
      `worktrees.root lies inside ${commonDir}. Choose a folder outside it.`,
    );
  }
  return root;
}

export function worktreePath(context: Configured, name: string): string {
  return join(worktreesRoot(context), shortHash(context.repository.commonDir), name);
}

/** The folder that this repository's worktrees are made in, with every link resolved. Undefined until it exists. */
export function worktreesFolder(context: Context): Promise<string | undefined> {
  return unlessMissing(realpath(worktreePath(context, '.')));
}

export function gitDirOf({ repository }: Project, location: WorktreeLocation): string {
  return join(repository.commonDir, 'worktrees', location.gitName);
}

export function gitIn(project: Project, location: WorktreeLocation): Git {
  return project.git.at(location.path, gitDirOf(project, location));
}

/** For commands that run hooks. A relative `core.hooksPath` would otherwise be looked up in the worktree. */
export async function withCheckoutHooks(project: Project, git: Git): Promise<Git> {
  return withHooksFrom(git, await hooksFolder(project.git));
}

/** The same after a move within one disk, and different in any copy. */
export async function gitFolderId({ repository }: Project): Promise<string> {
  return String((await stat(repository.commonDir, { bigint: true })).ino);
}

/**
 * Whose a worktree's folder is. The records of a copied repository name folders that are still the original's.
 * It is `unknown` where the repository that made the folder has gone from its place and this one is a copy of it:
 * either it was moved to another disk and is this one, or it was moved away and still needs the folder.
 */
export async function ownerOf(
  project: Project,
  location: WorktreeLocation,
  folder = location.path,
): Promise<'this' | 'another' | 'unknown'> {
  const [named, own] = [await readGitFile(join(folder, '.git')), gitDirOf(project, location)];
  if (named === own) return 'this';
  if (named !== undefined && (await readGitFile(join(named, 'gitdir'))) === join(location.path, '.git')) {
    return (await realpath(named)) === own ? 'this' : 'another';
  }
  return (await wasMadeHere(project, location)) ? 'this' : 'unknown';
}

/** Earlier releases did not record it. */
export async function wasMadeHere(project: Project, { madeBy }: WorktreeLocation): Promise<boolean> {
  return madeBy === undefined || madeBy === (await gitFolderId(project));
}

export async function belongsElsewhere(project: Project, location: WorktreeLocation): Promise<boolean> {
  return (await ownerOf(project, location)) !== 'this';
}

export async function isPresent(project: Project, location: WorktreeLocation): Promise<boolean> {
  const found = await Promise.all([location.path, gitDirOf(project, location)].map(exists));
  return found.every(Boolean) && !(await belongsElsewhere(project, location));
}

/** The mission's worktree. Nothing ever falls back to the checkout. */
export async function requireWorktree(project: Project, { id, worktree }: Mission): Promise<Worktree> {
  if (!worktree) {
    throw new CodedError('invalid-transition', `${id} has no worktree.`, { steps: [spawnStep(id)] });
  }
  if (!(await isPresent(project, worktree))) {
    throw new CodedError('invalid-transition', `worktree-missing: ${worktree.path} is gone.`, {
      steps: [REPAIR],
    });
  }
  await assertNotLockedOut(gitDirOf(project, worktree));
  return worktree;
}

/** What sets the programs in one worktree apart from those in every other on the machine. */
export function missionEnvironment(
  id: string,
  { path, port }: Pick<Worktree, 'path' | 'port'>,
): Record<string, string> {
  // Docker Compose takes only lower-case letters, digits, dashes and underscores.
  const name = `tower-${basename(path)
    .toLowerCase()
    .replace(/[^a-z0-9-]/g, '')}-${shortHash(path)}`;
  return { TOWER_MISSION: id, TOWER_PORT: String(port), TOWER_NAME: name, COMPOSE_PROJECT_NAME: name };
}

function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
