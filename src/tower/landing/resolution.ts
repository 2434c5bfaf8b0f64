import { listFirstFew } from '../../platform/phrase';
import type { Git } from '../git/git';
import { mergeError, mergeWithoutCommit } from '../git/merge';
import { readStatus } from '../git/status';
import type { Mission } from '../model/records';
import { branchName } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { notifyAgent, wakeBy } from '../store/mail';
import { clearConflictBlockers, setStatus } from '../store/transitions';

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
  const branch = mission.worktree?.branch ?? branchName(mission);
  const outcome = await mergeWithoutCommit(git, { into: branch, commit: baseTip });
  const { entries } = await readStatus(git, 'tracked');
  if (!entries.some(({ index }) => index === 'U')) throw mergeError(outcome);
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    delete current.intent;
    current.resolving = files;
    clearConflictBlockers(current);
    ledger.log(current, `conflicts handed to the worker: ${listFirstFew(files)}`);
    if (current.blockers.length === 0 && ['blocked', 'completed'].includes(current.status)) {
      setStatus(ledger, current, 'active');
    }
    notifyAgent(ledger, current, 'worker', {
      subject: `Resolve the conflicts with ${ledger.base}`,
      body:
        `${ledger.base} is being merged into your branch, and these files conflict:\n` +
        files.map((file) => `- ${file}\n`).join('') +
        'Edit each so that it keeps the intent of both sides, and remove the conflict markers. ' +
        'Then commit, and complete the mission again.',
      wake: wakeBy(context.caller),
    });
  });
}
