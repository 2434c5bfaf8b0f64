import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Refusal, refuse } from '../gates/blockers';
import type { Tip, TrialMerge } from '../git/history';
import { pathsOf } from '../git/status';
import type { Landed, Mission } from '../model/records';
import { outsideScope } from '../rules/scope';
import type { Context } from '../runtime/context';

interface Revert {
  ok: true;
  /** The base without the work. It is the base's own tree where someone has taken the work out already. */
  without: string;
  /** That tree with the work put back. */
  redone: string;
}

const MOST_MISSIONS_SEARCHED = 200;

/** Works out both trees of an undo in the object store. No branch or file is touched. */
export async function revertTrees(
  context: Context,
  base: Tip & { name: string },
  mission: Mission,
  { before, after }: Landed,
): Promise<Revert | Refusal> {
  const { history, config } = context;
  const refusal = (why: Phrase, files: string[]): Refusal =>
    refuse({
      code: 'revert-conflict',
      detail: phrase('{0}: {1}. Nothing was changed.', why, firstFew(files)),
      remedy: [step('Undo the later missions first, or revert by hand.')],
      files,
    });
  const inConflict = ({ conflicts }: TrialMerge): Refusal =>
    refusal(phrase('Later changes on {0} conflict with the undo', base.name), conflicts);

  let reverted = await history.applyChange(base.tree, after, before);
  if (!reverted.clean) return inConflict(reverted);
  if (reverted.tree === base.tree) {
    const redone = await history.applyChange(base.tree, before, after);
    return redone.clean ? { ok: true, without: base.tree, redone: redone.tree } : inConflict(redone);
  }
  for (const { id, landed } of await missionsInItsRange(context, base.tree, mission, reverted.tree)) {
    reverted = await history.applyChange(reverted.tree, landed.before, landed.after);
    if (!reverted.clean) {
      return refusal(phrase('The undo would revert what {0} landed', id), reverted.conflicts);
    }
  }

  // Work that was merged by hand passed no gate, so the range may take in commits that are not its own.
  const own = new Set(pathsOf(await history.changes(before, after)));
  const changed = pathsOf(await history.changes(base.tree, reverted.tree)).filter((path) => own.has(path));
  const strays = outsideScope(changed, mission.scope, config['scope.shared']);
  if (strays.length > 0) {
    return refusal(phrase('The undo would change files outside the scope of {0}', mission.id), strays);
  }
  return { ok: true, without: reverted.tree, redone: base.tree };
}

/**
 * What Tower landed is one mission's change alone. What was reconciled is the whole branch's, and another mission
 * may have landed part of that. These are the missions whose work the base has and the revert touches, oldest first.
 */
async function missionsInItsRange(
  { history, store }: Context,
  baseTree: string,
  mission: Mission,
  revertedTree: string,
): Promise<{ id: string; landed: Landed }[]> {
  if (!mission.reconciled && mission.landed?.after === mission.mergedCommit) return [];
  const ledger = await store.read();
  const touched = new Set(pathsOf(await history.changes(baseTree, revertedTree)));
  const closed = ledger.page(ledger.openMissions.length, MOST_MISSIONS_SEARCHED);
  const found: { id: string; landed: Landed }[] = [];
  for (const { id, landed, undoneBy, updatedAt } of closed.sort((a, b) =>
    a.updatedAt.localeCompare(b.updatedAt),
  )) {
    if (!landed || undoneBy || id === mission.id || updatedAt < mission.createdAt) continue;
    if (!(await history.changes(landed.before, landed.after)).some(({ path }) => touched.has(path))) continue;
    const again = await history.applyChange(baseTree, landed.before, landed.after);
    if (again.clean && again.tree === baseTree) found.push({ id, landed });
  }
  return found;
}
