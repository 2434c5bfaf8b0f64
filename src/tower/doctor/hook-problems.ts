import { exists } from '../../platform/files';
import type { Context } from '../runtime/context';
import { describeRepointed, INSTALL_HOOK_AGAIN, readHooks, worktreesNamedBy } from '../worktrees/hooks';
import { worktreesFolder } from '../worktrees/location';
import type { Diagnosis } from './problem';

/** Only the installer knows what the hook should be, so there is no repair. */
export async function hookProblems(context: Context): Promise<Diagnosis[]> {
  const parent = await worktreesFolder(context);
  if (parent === undefined) return [];
  const problems: Diagnosis[] = [];
  for (const hook of await readHooks(context)) {
    for (const path of worktreesNamedBy(hook, parent)) {
      if (await exists(path)) continue;
      problems.push({
        code: 'hook-repointed',
        detail: describeRepointed(hook, path),
        remedy: [INSTALL_HOOK_AGAIN],
      });
    }
  }
  return problems;
}
