import { join } from 'node:path';
import { entryAt, readTextIfPresent } from '../../platform/files';
import { type Blocker, some } from '../blockers';
import { type Context, update } from '../context';
import { type Git, gitError } from '../git/git';
import { readStatus } from '../git/status';
import { notifyAgent, wakeBy } from '../mail';
import type { Mission } from '../model';
import { branchName } from '../rules/lifecycle';
import { clearConflictBlockers, setStatus } from '../transitions';
import { gitMerge } from './checkout';

/**
 * Leaves the conflicts in the worktree and briefs the worker. It is a merge and not a rebase, so there is
 * one resolution to make, and later rebases never ask for it again.
 */
export async function handOverConflict(
  context: Context,
  git: Git,
  mission: Mission,
  baseTip: string,
  files: string[],
): Promise<void> {
  const outcome = await gitMerge(git, mission.worktree?.branch ?? branchName(mission), [
    '--no-ff',
    '--no-commit',
    baseTip,
  ]);
  const { entries } = await readStatus(git, 'tracked');
  if (!entries.some(({ index }) => index === 'U')) throw gitError(['merge'], outcome);
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    delete current.intent;
    current.resolving = files;
    clearConflictBlockers(current);
    ledger.log(current, `conflicts handed to the worker: ${some(files)}`);
    if (current.blockers.length === 0 && ['blocked', 'completed'].includes(current.status)) {
      setStatus(ledger, current, 'active');
    }
    notifyAgent(ledger, current, 'worker', {
      subject: `Resolve the conflicts with ${ledger.base}`,
      body:
        `${ledger.base} is being merged into your branch, and these files conflict:\n` +
        files.map((file) => `- ${file}\n`).join('') +
        'Edit each so that it keeps the intent of both sides, and remove the conflict markers. ' +
        'Then call tower_commit, and tower_complete again.',
      wake: wakeBy(context.caller),
    });
  });
}

export async function markersBlocker(
  folder: string,
  candidates: readonly string[],
): Promise<Blocker | undefined> {
  const files: string[] = [];
  for (const file of new Set(candidates)) {
    const path = join(folder, file);
    const text = (await entryAt(path))?.isFile() ? await readTextIfPresent(path) : undefined;
    if (text !== undefined && /^(<{7}|>{7})( |$)/m.test(text)) files.push(file);
  }
  if (files.length === 0) return undefined;
  const remedy = 'Finish the resolution, remove the markers, and call tower_commit.';
  return { code: 'conflict-markers', detail: `Conflict markers are left in ${some(files)}.`, remedy, files };
}
