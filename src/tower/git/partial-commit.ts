import { join } from 'node:path';
import { commitStaged, type NewCommit } from './commits';
import { stagedPaths, unstageFiles } from './files';
import type { Git } from './git';
import { withScratchIndex } from './snapshot';

/**
 * Commits what is staged at these paths, and leaves the rest staged. Like `git commit --only`, it uses an index of
 * its own, but it does not match every path against every file.
 */
export async function commitOnly(
  git: Git,
  gitDir: string,
  paths: readonly string[],
  commit: NewCommit,
): Promise<void> {
  const chosen = new Set(paths.map((path) => path.replace(/\/$/, '')));
  const others = (await stagedPaths(git)).filter((path) => !chosen.has(path));
  await withScratchIndex(git, join(gitDir, 'index'), async (scratch) => {
    await unstageFiles(scratch, others);
    await commitStaged(scratch, commit);
  });
}
