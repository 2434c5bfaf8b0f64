import { join } from 'node:path';
import { exists } from '../../platform/files';
import type { Git } from './git';
import { isSettingOn } from './settings';

/** Makes a sparse worktree hold these files or folders too. An empty path stands for everything. */
export async function checkOutSparsePaths(git: Git, gitDir: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0 || !(await exists(join(gitDir, 'info', 'sparse-checkout')))) return;
  if (!(await isSettingOn(git, 'core.sparseCheckout'))) return;
  if (paths.includes('') || !(await isSettingOn(git, 'core.sparseCheckoutCone'))) {
    await git.run(['sparse-checkout', 'disable']);
    return;
  }
  await git.run(['sparse-checkout', 'add', '--skip-checks', '--stdin'], { input: `${paths.join('\n')}\n` });
}
