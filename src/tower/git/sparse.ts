import { join } from 'node:path';
import { exists } from '../../platform/files';
import type { Git } from './git';

/** Makes a sparse worktree hold these files or folders too. An empty path stands for everything. */
export async function checkOutSparsePaths(git: Git, gitDir: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0 || !(await exists(join(gitDir, 'info', 'sparse-checkout')))) return;
  const isOn = async (key: string): Promise<boolean> =>
    (await git.run(['config', '--type=bool', key], { accept: [0, 1] })).trim() === 'true';
  if (!(await isOn('core.sparseCheckout'))) return;
  if (paths.includes('') || !(await isOn('core.sparseCheckoutCone'))) {
    await git.run(['sparse-checkout', 'disable']);
    return;
  }
  await git.run(['sparse-checkout', 'add', '--skip-checks', '--stdin'], { input: `${paths.join('\n')}\n` });
}
