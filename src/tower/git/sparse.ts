import { join } from 'node:path';
import { exists } from '../../platform/files';
import { rebuildIndex } from './files';
import type { Git } from './git';
import { isSettingOn } from './settings';

/** Whether a working tree has sparse patterns. Git keeps them when the sparse checkout is switched off. */
export function hasSparsePatterns(gitDir: string): Promise<boolean> {
  return exists(join(gitDir, 'info', 'sparse-checkout'));
}

/** Makes a sparse worktree hold these files or folders too. An empty path stands for everything. */
export async function checkOutSparsePaths(git: Git, gitDir: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0 || !(await hasSparsePatterns(gitDir))) return;
  if (!(await isSettingOn(git, 'core.sparseCheckout'))) return;
  if (paths.includes('') || !(await isSettingOn(git, 'core.sparseCheckoutCone'))) {
    await git.run(['sparse-checkout', 'disable']);
    return;
  }
  await git.run(['sparse-checkout', 'add', '--skip-checks', '--stdin'], { input: `${paths.join('\n')}\n` });
}

/** Gives a working tree that has lost its index a new one, from HEAD. It leaves every edited file as it is. */
export async function renewIndex(git: Git): Promise<void> {
  await rebuildIndex(git);
  // Otherwise each file that a sparse checkout leaves out would count as deleted.
  if (await isSettingOn(git, 'core.sparseCheckout')) await git.run(['sparse-checkout', 'reapply']);
}
