import { isDeepStrictEqual } from 'node:util';
import { Blame } from '../checks/blame';
import { checkCommit } from '../checks/check-commit';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { checkoutFacts, readCheckout } from '../gates/checkout-facts';
import { judgeCheckout } from '../gates/judge';
import { commitTreeAsUser } from '../git/commits';
import type { Tip } from '../git/history';
import { ANY_VALUE, moveRef } from '../git/refs';
import { readStatus } from '../git/status';
import type { IntentOf, Landed, Mission } from '../model/records';
import { assertNoIntent } from '../rules/lifecycle';
import { whyNotUndoable } from '../rules/undoable';
import { type Context, update, withCurrentConfig } from '../runtime/context';
import { LANDING, underGitLock, underLock } from '../runtime/locks';
import { followRenames } from '../runtime/renames';
import { gitIn, isPresent } from '../worktrees/location';
import { assertWorkExists } from '../worktrees/lost-work';
import { rescue } from '../worktrees/rescue';
import { asUser, makeCommit, readHabits } from './commit';
import { baseMoved, configChanged, UNDO_LATER_FIRST } from './failures';
import { titleOf } from './messages';
import { moveBase } from './move-base';
import { revertTrees } from './revert';
import { addSuccessor, recordUndo, reopen } from './successor';

export interface Undone {
  ok: true;
  mission: Mission;
  revertCommit?: string;
}

type Base = Tip & { name: string };

/** Undo adds to history and never erases it: the old mission stays closed, and a new one holds its work. */
export function undoMission(context: Context, id: string, message?: string): Promise<Undone | Refusal> {
  return underLock(context, id, async (locked) => {
    await followRenames(locked, id);
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    assertNoIntent(mission);
    const objection = whyNotUndoable(mission, locked.config);
    if (objection) throw objection;
    await assertWorkExists(locked, mission);
    if (mission.landed) {
      await saveLaterWork(locked, mission);
      const name = ledger.baseOf(mission);
      const base = { name, ...(await locked.history.baseTip(name)) };
      const reverted = await revert(locked, base, { ...mission, landed: mission.landed }, message);
      if (!reverted.ok) return reverted;
      return { ok: true, mission: await reopen(locked, reverted.successor), revertCommit: reverted.commit };
    }
    const saved = mission.worktree && (await rescue(locked, id, mission.worktree, 'saved for undo')).origin;
    const successor = await update(locked, (current) =>
      addSuccessor(current, id, saved ?? mission.rescue ?? mission.origin),
    );
    return { ok: true, mission: await reopen(locked, successor) };
  });
}

/** What was done in the worktree since the merge comes back too, as it does after a teardown. */
async function saveLaterWork(context: Context, mission: Mission): Promise<void> {
  const { id, worktree, ownTip } = mission;
  if (!worktree) return;
  // Where the folder was deleted by hand, its branch or its index may still hold something.
  const status = (await isPresent(context, worktree)) && (await readStatus(gitIn(context, worktree)));
  if (status && status.head === ownTip && status.entries.length === 0 && !mission.rescue) return;
  const { origin } = await rescue(context, id, worktree, 'saved for undo');
  await update(context, (ledger) => void (ledger.recall(id).rescue = origin));
}

/** Builds the revert, checks it and advances the base, as a landing does. */
async function revert(
  context: Context,
  base: Base,
  mission: Mission & { landed: Landed },
  given?: string,
): Promise<{ ok: true; successor: string; commit?: string } | Refusal> {
  const { id, landed } = mission;
  const trees = await revertTrees(context, base, mission, landed);
  if (!trees.ok) return trees;
  const habits = await readHabits(context);
  const subject = `${id}: ${titleOf(mission)}`;
  const keepWork = async (parent: string): Promise<string | Refusal> =>
    asUser(context, habits, async (git) => {
      const message = `Reapply ${subject}`;
      const redo = await commitTreeAsUser(git, {
        tree: trees.redone,
        parents: [parent],
        message,
        sign: habits.sign,
      });
      await moveRef(git, `refs/tower/origin/${id}`, { from: ANY_VALUE, to: redo });
      return redo;
    });
  if (trees.without === base.tree) {
    const redo = await keepWork(base.commit);
    if (typeof redo !== 'string') return redo;
    return {
      ok: true,
      successor: await update(context, (ledger) =>
        addSuccessor(ledger, id, { commit: redo, start: base.commit }),
      ),
    };
  }

  const early = await judgeRevert(context, base, trees.without);
  if (early.blockers.length > 0) return refuse(...early.blockers);
  const message =
    given ?? `Revert ${subject}\n\nThis reverts commit ${mission.mergedCommit ?? landed.after}.`;
  const made = await makeCommit(context, habits, {
    id: LANDING,
    tree: trees.without,
    parent: base.commit,
    message,
    workedIn: [],
  });
  if (!made.ok) return made;
  const target = { commit: made.commit, tree: trees.without };
  const failures = await checkRevert(context, base, target);
  if (failures.length > 0) return refuse(...failures);
  const redo = await keepWork(target.commit);
  if (typeof redo !== 'string') return redo;

  return underGitLock(context, async (guarded) => {
    const locked = await withCurrentConfig(guarded);
    const { blockers, baseIsAt } = await judgeRevert(locked, base, target.tree);
    // Checks that were added meanwhile have to pass too.
    const isSameChecks = isDeepStrictEqual(
      locked.config['checks.commands'],
      context.config['checks.commands'],
    );
    if (blockers.length === 0 && !isSameChecks) blockers.push(configChanged());
    if (blockers.length > 0) return refuse(...blockers);
    const intent: IntentOf<'undo'> = { kind: 'undo', baseTip: base.commit, target: target.commit, redo };
    await update(locked, (ledger) => {
      ledger.recall(id).intent = intent;
    });
    const moved = await moveBase(locked, { id, base: base.name, ...intent }, baseIsAt);
    const successor = await recordUndo(locked, id, intent, moved.hasMoved);
    return successor
      ? { ok: true, successor, commit: target.commit }
      : refuse(moved.hasMoved ? baseMoved() : moved.explain());
  });
}

async function judgeRevert(
  context: Context,
  base: Base,
  tree: string,
): Promise<{ blockers: Blocker[]; baseIsAt?: string }> {
  const { history, config } = context;
  const [now, state, changes] = await Promise.all([
    history.baseTip(base.name),
    readCheckout(context, base.name),
    history.changes(base.tree, tree),
  ]);
  if (now.commit !== base.commit) return { blockers: [baseMoved()] };
  const checkout = await checkoutFacts(state, changes);
  return { blockers: judgeCheckout({ base: base.name, checkout, config }), baseIsAt: state.baseIsAt };
}

/** An undo is the way out of a failing base, so a check that fails there anyway does not stop it. */
async function checkRevert(context: Context, base: Base, target: Tip): Promise<Blocker[]> {
  const subject = { ...target, id: LANDING, workedIn: [context.git] };
  const outcome = await checkCommit(context, subject);
  if (outcome.ok) return [];
  const blockers = await new Blame().blockersFor(context, subject, outcome, base);
  if ('failure' in outcome && blockers.some(({ code }) => code === 'base-failing')) {
    const others = context.config['checks.commands'].filter((command) => command !== outcome.failure.command);
    return checkRevert(
      { ...context, config: { ...context.config, 'checks.commands': others } },
      base,
      target,
    );
  }
  return blockers.map((blocker) =>
    ['checks-failed', 'cancelled'].includes(blocker.code)
      ? { ...blocker, remedy: [UNDO_LATER_FIRST] }
      : blocker,
  );
}
