import { CodedError } from '../../platform/errors';
import { isInSharedFolder } from '../config/committed';
import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { type Refusal, refuse } from '../gates/blockers';
import type { Tip, TrialMerge } from '../git/history';
import { missingObjects } from '../git/objects';
import { pathsOf } from '../git/status';
import { agentOfShell } from '../model/callers';
import type { Landed, Mission } from '../model/records';
import { outsideScope } from '../rules/scope';
import type { Context } from '../runtime/context';
import { UNDO_LATER_FIRST } from './failures';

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
      remedy: [UNDO_LATER_FIRST],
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
  const touched = new Set(pathsOf(await history.changes(base.tree, reverted.tree)));
  for (const { id, work, isLater } of await missionsAtRisk(context, base.tree, mission, touched)) {
    const kept = await history.applyChange(reverted.tree, work.before, work.after);
    if (!kept.clean || (isLater && kept.tree !== reverted.tree)) {
      const files = kept.clean ? pathsOf(await history.changes(reverted.tree, kept.tree)) : kept.conflicts;
      return refusal(phrase('The undo would revert what {0} landed', id), files);
    }
    reverted = kept;
  }

  // Work that was merged by hand passed no gate, so the range may take in commits that are not its own.
  const own = new Set(pathsOf(await history.changes(before, after)));
  const changed = pathsOf(await history.changes(base.tree, reverted.tree)).filter((path) => own.has(path));
  const strays = outsideScope(changed, mission.scope, config['scope.shared']);
  if (strays.length > 0) {
    return refusal(phrase('The undo would change files outside the scope of {0}', mission.id), strays);
  }
  if (pathsOf(await history.changes(base.tree, reverted.tree)).some(isInSharedFolder)) {
    assertIsPerson(context, mission);
  }
  return { ok: true, without: reverted.tree, redone: base.tree };
}

function assertIsPerson({ caller, environment }: Context, { id }: Mission): void {
  if (caller.role === 'editor' || (caller.role === 'terminal' && !agentOfShell(environment))) return;
  throw new CodedError(
    'not-authorized',
    `Undoing ${id} would change .tower/, which only a person may do. Tell the user.`,
  );
}

interface OtherWork {
  id: string;
  work: Landed;
  /** It landed afterwards, and counts on the change that is to be undone. */
  isLater: boolean;
}

/**
 * The other missions whose work the base has and the revert touches. A later one may have made the same change.
 * An earlier one matters only to a reconciled mission, whose range is its whole branch and not what it alone brought.
 */
async function missionsAtRisk(
  context: Context,
  baseTree: string,
  mission: Mission,
  touched: ReadonlySet<string>,
): Promise<OtherWork[]> {
  const { git, history, store } = context;
  const ledger = await store.read();
  const closed = ledger.page(ledger.openMissions.length, MOST_MISSIONS_SEARCHED);
  // A mission whose record cannot be read may be one whose work the revert would take out.
  const [unreadable] = ledger.unreadable.values();
  if (unreadable) throw unreadable;
  const lost = await missingObjects(
    git,
    closed.flatMap(({ landed }) => (landed ? [landed.before, landed.after] : [])),
  );
  const found: OtherWork[] = [];
  for (const other of closed.sort((a, b) => a.updatedAt.localeCompare(b.updatedAt))) {
    const { id, landed, undoneBy, updatedAt, mergedCommit } = other;
    if (!landed || !mergedCommit || undoneBy || id === mission.id || updatedAt < mission.createdAt) continue;
    if (lost.includes(landed.before) || lost.includes(landed.after)) continue;
    const isLater = !wasReconciled(mission);
    if (
      isLater &&
      (await history.mergeBase(mergedCommit, mission.mergedCommit ?? '')) !== mission.mergedCommit
    ) {
      continue;
    }
    const work = isLater ? await branchWorkOf(context, other, landed) : landed;
    if (!(await history.changes(work.before, work.after)).some(({ path }) => touched.has(path))) continue;
    const again = await history.applyChange(baseTree, work.before, work.after);
    if (again.clean && again.tree === baseTree) found.push({ id, work, isLater });
  }
  return found;
}

/** Earlier releases did not mark it. */
function wasReconciled({ reconciled, landed, mergedCommit }: Mission): boolean {
  return reconciled ?? landed?.after !== mergedCommit;
}

/** All that a mission's branch changed, including what the base had already when it landed. */
async function branchWorkOf({ history }: Context, mission: Mission, landed: Landed): Promise<Landed> {
  const { ownTip = landed.after } = mission;
  const before = wasReconciled(mission) ? undefined : await history.mergeBase(landed.before, ownTip);
  return before === undefined ? landed : { before, after: ownTip };
}
