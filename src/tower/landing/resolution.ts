import { listFirstFew } from '../../platform/phrase';
import { commitTreeAsTower } from '../git/commits';
import type { Git } from '../git/git';
import { mergeError, mergeWithoutCommit } from '../git/merge';
import { ANY_VALUE, moveRef } from '../git/refs';
import { pathsOf, readStatus } from '../git/status';
import { movingFiles } from '../git/switch';
import { shortened } from '../rules/short-lists';
import { type Context, update } from '../runtime/context';
import { notifyAgent, wakeBy } from '../store/mail';
import { clearConflictBlockers, setStatus } from '../store/transitions';
import { initSubmodules } from '../worktrees/submodules';
import type { Buildable } from './candidate';

/**
 * Leaves the conflicts in the worktree and briefs the worker. It is a merge and not a rebase, so there is
 * one resolution to make, and later rebases never ask for it again.
 */
export async function handOverConflict(
  context: Context,
  git: Git,
  facts: Buildable,
  files: string[],
): Promise<void> {
  const { mission, base, baseTip, branch } = facts;
  // This becomes the recorded start, so it is never taken for the mission's work, whatever becomes of the base.
  const incoming = branch.fork.isInBase ? baseTip : await bridgeTo(git, facts);
  await moveRef(git, `refs/tower/start/${mission.id}`, { from: ANY_VALUE, to: incoming });
  const outcome = await movingFiles(
    git,
    async () => pathsOf(await context.history.changes(branch.fork.commit, baseTip)),
    () => mergeWithoutCommit(git, { into: mission.worktree.branch, commit: incoming }),
  );
  const { entries } = await readStatus(git, 'tracked');
  if (!entries.some(({ index }) => index === 'U')) throw mergeError(outcome);
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    delete current.intent;
    if (current.worktree) current.worktree.baseCommit = incoming;
    current.resolving = files;
    clearConflictBlockers(current);
    ledger.log(current, `conflicts handed to the worker: ${listFirstFew(files)}`);
    if (current.blockers.length === 0 && ['blocked', 'completed'].includes(current.status)) {
      setStatus(ledger, current, 'active');
    }
    const { shown, more } = shortened(files);
    notifyAgent(ledger, current, 'worker', {
      subject: `Resolve the conflicts with ${base}`,
      body:
        `${base} is being merged into your branch, and these files conflict:\n` +
        shown.map((file) => `- ${file}\n`).join('') +
        (more ? `- and ${more} more, which \`git status\` lists\n` : '') +
        'Edit each so that it keeps the intent of both sides, and remove the conflict markers. ' +
        'Then commit, and complete the mission again.',
      wake: wakeBy(context.caller),
    });
  });
  // A merge moves a submodule only in the index, so its folder would pass for a change back.
  await initSubmodules(context, mission.worktree.path);
}

/** The rewritten base, as a commit that follows the mission's start. Merging it takes out what the base has dropped. */
function bridgeTo(git: Git, { base, baseTip, branch }: Buildable): Promise<string> {
  return commitTreeAsTower(git, `${baseTip}^{tree}`, [baseTip, branch.fork.commit], `${base}, as rewritten`);
}
