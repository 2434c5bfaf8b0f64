import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors';
import { forceTree } from '../git/files';
import type { Context } from '../runtime/context';
import { ifFree, namedLock } from '../runtime/locks';
import { addEmptyWorktree, pathFor } from './create';
import { dropWorktree } from './drop';
import { gitDirOf, gitIn } from './location';
import { initSubmodules } from './submodules';

/**
 * Does the work in a worktree of this commit that exists only meanwhile. The names are few and are used again,
 * so the next use removes what a crash has left.
 */
export async function inThrowawayWorktree<T extends object>(
  context: Context,
  stem: string,
  commit: string,
  work: (path: string) => Promise<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    const lock = namedLock(context, `${stem}-${number}`);
    await lock.removeIfDead();
    const result = await ifFree(context, lock, async (locked) => {
      const path = await pathFor(locked, `${stem}-${number}`);
      await dropWorktree(locked, path);
      try {
        await checkOut(locked, path, commit);
        return await work(path);
      } finally {
        await dropWorktree(locked, path).catch((error: unknown) => context.log(messageOf(error)));
      }
    });
    if (result) return result;
  }
}

async function checkOut(context: Context, path: string, commit: string): Promise<void> {
  const location = await addEmptyWorktree(context, { path, start: commit });
  // It shows the whole commit, however sparse the user's checkout is.
  await rm(join(gitDirOf(context, location), 'info', 'sparse-checkout'), { force: true });
  await forceTree(gitIn(context, location), commit);
  await initSubmodules(context, path);
}
