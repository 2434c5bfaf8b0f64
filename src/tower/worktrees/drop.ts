import { realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { erase } from '../../platform/erase';
import { exists, isWithin, unlessMissing } from '../../platform/files';
import { readGitFile } from '../git/worktrees';
import type { Context, Project } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { describeLeftover, leaveBehind } from './leftovers';
import { gitNamesFor } from './links';
import { gitDirOf } from './location';

/** Removes a worktree that holds nobody's work. Files that only root may delete are moved aside, to free its name. */
export async function dropWorktree(context: Context, path: string): Promise<void> {
  if ((await mayDrop(context, path)) && (await erase(path)).length > 0) {
    context.progress(describeLeftover(await leaveBehind(context, path, { path, mayGo: true })));
  }
  await forgetWorktree(context, path);
}

/** Whether there is a folder, and it is no worktree of the repository that this one was copied from. */
export async function mayDrop({ repository }: Project, path: string): Promise<boolean> {
  const dotGit = join(path, '.git');
  const named = await readGitFile(dotGit).catch(() => undefined);
  const gitDir = named && (await unlessMissing(realpath(named)));
  if (!gitDir || isWithin(repository.commonDir, gitDir)) return exists(path);
  return (await readGitFile(join(gitDir, 'gitdir'))) !== dotGit;
}

/** Removes git's record of a worktree, and leaves its folder alone. */
export async function forgetWorktree(context: Context, path: string): Promise<void> {
  await underLock(context, 'worktrees', async () => {
    for (const gitName of await gitNamesFor(context, path)) {
      await rm(gitDirOf(context, { path, gitName }), { recursive: true, force: true });
    }
  });
}
