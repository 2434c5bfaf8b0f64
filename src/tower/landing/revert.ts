import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Refusal, refuse } from '../gates/blockers';
import { commitTreeAsTower, commitTreeAsUser } from '../git/commits';
import type { TrialMerge } from '../git/history';
import { pathsOf } from '../git/status';
import type { Landed, Mission } from '../model/records';
import { outsideScope } from '../rules/scope';
import type { Context } from '../runtime/context';

interface Revert {
  ok: true;
  baseTip: string;
  /** The commit that takes the work out, or the base's tip where someone has done that already. */
  target: string;
  /** The commit on top of that which puts the work back. */
  redo: string;
}

/** Makes both commits of an undo in the object store. No branch or file is touched. */
export async function buildRevert(
  context: Context,
  base: string,
  mission: Mission,
  { before, after }: Landed,
): Promise<Revert | Refusal> {
  const { git, history, config } = context;
  const refusal = (why: Phrase, files: string[]): Refusal =>
    refuse({
      code: 'revert-conflict',
      detail: phrase('{0}: {1}. Nothing was changed.', why, firstFew(files)),
      remedy: [step('Undo the later missions first, or revert by hand.')],
      files,
    });
  // Work that was merged by hand passed no gate, so the range may take in commits that are not its own.
  const strays = outsideScope(
    pathsOf(await history.changes(before, after)),
    mission.scope,
    config['scope.shared'],
  );
  if (strays.length > 0) {
    return refusal(phrase('The undo would change files outside the scope of {0}', mission.id), strays);
  }

  const tip = await history.baseTip(base);
  const reverted = await applyChange(context, tip.tree, after, before);
  const isRevertedAlready = reverted.tree === tip.tree;
  const reapplied = isRevertedAlready ? await applyChange(context, tip.tree, before, after) : undefined;
  const conflicted = [reverted, reapplied].find((trial) => trial?.clean === false);
  if (conflicted) {
    return refusal(phrase('Later changes on {0} conflict with the undo', base), conflicted.conflicts);
  }

  const subject = `${mission.id}: ${mission.title.replace(/\s+/g, ' ')}`;
  const message = `Revert ${subject}\n\nThis reverts commit ${mission.mergedCommit ?? after}.\n`;
  const target = reapplied ? tip.commit : await commitTreeAsUser(git, reverted.tree, tip.commit, message);
  const redo = await commitTreeAsUser(git, (reapplied ?? tip).tree, target, `Reapply ${subject}\n`);
  return { ok: true, baseTip: tip.commit, target, redo };
}

/** Applies the change from one commit to another onto a tree: a three-way merge with `from` as the ancestor. */
async function applyChange(
  { git, history }: Context,
  tree: string,
  from: string,
  to: string,
): Promise<TrialMerge> {
  const ancestor = await commitTreeAsTower(git, `${from}^{tree}`, [], 'from');
  const ours = await commitTreeAsTower(git, tree, [ancestor], 'onto');
  return history.trialMerge(ours, await commitTreeAsTower(git, `${to}^{tree}`, [ancestor], 'to'));
}
