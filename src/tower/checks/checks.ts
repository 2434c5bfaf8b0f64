import { firstFew, joinTexts, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { checksFailed, checkStep, withSendBack } from '../gates/objections';
import type { Tip } from '../git/history';
import { hiddenEdits } from '../git/snapshot';
import { pathsOf, readStatus } from '../git/status';
import type { Worktree } from '../model/records';
import { assertOpen } from '../rules/lifecycle';
import { type Context, logFile, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { readReceipt, writeReceipt } from '../store/receipts';
import { gitDirOf, gitIn, type WorktreeLocation } from '../worktrees/location';
import { runCommands } from './commands';
import { setUp } from './setup';

export interface Checked {
  ok: true;
  passed: true;
  tree: string;
  /** True where this tree had passed before, so nothing ran. */
  cached: boolean;
  commands: string[];
  log: string;
}

export function checkMission(context: Context, id: string): Promise<Checked | Refusal> {
  return underLock(context, id, async (locked) => {
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    assertOpen(mission);
    const facts = await gatherFacts(locked, ledger, id);
    const blockers = judge(facts, 'checks');
    if (blockers.length > 0 || !facts.branch || !mission.worktree) return refuse(...blockers);

    const { tip, tree } = facts.branch;
    const commands = locked.config['checks.commands'];
    const cached = facts.checks?.passed ?? false;
    if (!cached && commands.length > 0) {
      const failure =
        (await setUp(locked, id, mission.worktree)) ??
        (await checkTree(locked, id, mission.worktree, { commit: tip, tree }));
      await update(locked, (current) =>
        current.log(current.mission(id), failure ? failure.code : 'checks passed'),
      );
      if (failure) return refuse(failure.code === 'checks-failed' ? withSendBack(mission, failure) : failure);
    }
    return { ok: true, passed: true, tree, cached, commands, log: logFile(locked, id, 'checks') };
  });
}

/** Runs the checks in a clean worktree that is at `tip`. The receipt is given only if it is still so afterwards. */
export async function checkTree(
  context: Context,
  id: string,
  location: WorktreeLocation & Pick<Worktree, 'port'>,
  tip: Tip,
): Promise<Blocker | undefined> {
  if ((await readReceipt(context, tip.tree))?.passed) return undefined;
  const hidden = await hiddenEdits(gitIn(context, location), gitDirOf(context, location));
  if (hidden.length > 0) {
    const detail = phrase(
      'Edited, but hidden from git by skip-worktree or assume-unchanged: {0}.',
      firstFew(hidden),
    );
    return {
      code: 'worktree-dirty',
      detail,
      remedy: [step('Commit or revert them, so that the checks see what would merge.')],
      files: hidden,
    };
  }
  const outcome = await runCommands(context, id, location, 'checks');
  if (outcome.ended === 'cancelled') {
    return { code: 'cancelled', detail: outcome.summary, remedy: [checkStep(id)] };
  }

  const { head, entries } = await readStatus(gitIn(context, location));
  const files = pathsOf(entries.filter(({ file }) => file !== '?'));
  if (head !== tip.commit || files.length > 0) {
    const what =
      files.length > 0
        ? phrase(
            'Tracked files changed while the checks ran: {0}. The run counts for nothing.',
            firstFew(files),
          )
        : phrase('HEAD moved while the checks ran. The run counts for nothing.');
    return {
      code: 'checks-failed',
      detail: joinTexts([what, ...(outcome.ended === 'failed' ? [outcome.summary] : [])], '\n'),
      remedy: [step('Commit or discard those changes. A check must not write tracked files.'), checkStep(id)],
      files,
    };
  }
  const passed = outcome.ended === 'passed';
  await writeReceipt(context, tip.tree, passed, passed ? 'All checks passed.' : outcome.summary);
  return passed ? undefined : { code: 'checks-failed', ...checksFailed(id, outcome.summary) };
}
