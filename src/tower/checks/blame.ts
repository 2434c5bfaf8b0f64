import { step } from '../../platform/remedy';
import type { Blocker, Refusal } from '../gates/blockers';
import type { Facts } from '../gates/facts';
import { baseFailing, checksFailed, checkStep, commandNotFound } from '../gates/objections';
import type { Tip } from '../git/history';
import { patternTest } from '../rules/patterns';
import type { Context } from '../runtime/context';
import { LANDING } from '../runtime/locks';
import { type Failed, failsOnBase, type Subject } from './check-commit';
import { inCheckWorktree } from './check-worktree';

/** Finds out whose fault a failed check is. One that is kept for a whole landing tries each command on a base once. */
export class Blame {
  private readonly onBase = new Map<string, Promise<boolean>>();

  async blockersFor(
    context: Context,
    subject: Subject,
    outcome: Failed | Refusal,
    base: Tip & { name: string },
  ): Promise<Blocker[]> {
    if ('blockers' in outcome) return outcome.blockers;
    const { ended, command, summary, files = [] } = outcome.failure;
    if (ended === 'cancelled') {
      return [{ code: 'cancelled', detail: summary, remedy: [checkStep(subject.id)] }];
    }

    const failed: Blocker = {
      code: 'checks-failed',
      ...checksFailed(subject.id, summary),
      ...(files.length > 0 && { files }),
    };
    if (ended === 'not-found') return [failed, { code: 'command-not-found', ...commandNotFound(command) }];
    if (ended === 'wrote-files') {
      failed.remedy.unshift(
        step('A check must not write tracked files. Commit what it writes, or change the check.'),
      );
    }
    const key = `${base.tree} ${command}`;
    const isBaseFailing =
      this.onBase.get(key) ??
      (base.tree === subject.tree
        ? Promise.resolve(true)
        : failsOnBase(context, { ...subject, commit: base.commit, tree: base.tree }, subject.tree, command));
    this.onBase.set(key, isBaseFailing);
    return (await isBaseFailing)
      ? [failed, { code: 'base-failing', ...baseFailing(base.name, command) }]
      : [failed];
  }
}

/** Whether a failed set-up is the mission's doing: it has changed an input, and the set-up passes on the base. */
export async function breaksSetup(context: Context, { mission, baseTip, branch }: Facts): Promise<boolean> {
  if (!branch?.changedFiles.some(patternTest(context.config['worktrees.inputs']))) return false;
  const content = { id: LANDING, head: baseTip, tree: baseTip, dependenciesFrom: [] };
  context.progress(`${mission.id}: trying the set-up on the base`);
  return (await inCheckWorktree(context, content, () => Promise.resolve({ ok: true }))).ok;
}
