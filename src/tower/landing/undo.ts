import { CodedError } from '../../platform/errors';
import { setUp } from '../checks/setup';
import { type Refusal, refuse } from '../gates/blockers';
import { ANY_VALUE, moveRef } from '../git/refs';
import type { IntentOf, Landed, Mission, Origin } from '../model/records';
import { assertNoIntent, isOpen, newMission } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underGitLock, underLock } from '../runtime/locks';
import type { Ledger } from '../store/ledger';
import { setStatus } from '../store/transitions';
import { createWorktree } from '../worktrees/create';
import { rescue } from '../worktrees/rescue';
import { explainFailedAdvance, fastForward, judgeAdvance, settleAdvance } from './advance';
import { buildRevert } from './revert';

export interface Undone {
  ok: true;
  mission: Mission;
  revertCommit?: string;
}

/** Undo adds to history and never erases it: the old mission stays closed, and a new one holds its work. */
export function undoMission(context: Context, id: string): Promise<Undone | Refusal> {
  return underLock(context, id, async (locked) => {
    const mission = (await locked.store.read()).mission(id);
    assertUndoable(mission);
    if (mission.landed) {
      const { landed } = mission;
      const reverted = await underGitLock(locked, (guarded) => revert(guarded, mission, landed));
      if (!reverted.ok) return reverted;
      return { ok: true, mission: await reopen(locked, reverted.successor), revertCommit: reverted.commit };
    }
    const origin =
      (mission.worktree && (await rescue(locked, id, mission.worktree, 'saved for undo'))) ?? mission.rescue;
    const successor = await update(locked, (ledger) => addSuccessor(ledger, id, origin));
    return { ok: true, mission: await reopen(locked, successor) };
  });
}

function assertUndoable(mission: Mission): void {
  const { id, status, undoneBy } = mission;
  assertNoIntent(mission);
  if (isOpen(mission)) {
    throw new CodedError(
      'invalid-transition',
      `${id} is ${status}. Only a merged or abandoned mission can be undone.`,
    );
  }
  if (undoneBy) {
    throw new CodedError('invalid-transition', `${id} was undone already. Its work is in ${undoneBy}.`);
  }
}

async function revert(
  context: Context,
  mission: Mission,
  landed: Landed,
): Promise<{ ok: true; successor: string; commit?: string } | Refusal> {
  const { base } = await context.store.read();
  const built = await buildRevert(context, base, mission, landed);
  if (!built.ok) return built;
  const { baseTip, target, redo } = built;
  const intent: IntentOf<'undo'> = { kind: 'undo', baseTip, target, redo };
  const isRevertedAlready = target === baseTip;
  const blockers = isRevertedAlready ? [] : await judgeAdvance(context, base, intent);
  if (blockers.length > 0) return refuse(...blockers);

  await moveRef(context.git, `refs/tower/origin/${mission.id}`, { from: ANY_VALUE, to: redo });
  if (isRevertedAlready) {
    return {
      ok: true,
      successor: await update(context, (ledger) => addSuccessor(ledger, mission.id, { commit: redo })),
    };
  }
  await update(context, (ledger) => {
    ledger.recall(mission.id).intent = intent;
  });
  const outcome = await fastForward(context, base, intent);
  const successor = await settleUndo(context, mission.id, base, intent);
  return successor ? { ok: true, successor, commit: target } : refuse(explainFailedAdvance(outcome));
}

/** Returns the new mission's id if the revert reached the base. */
export async function settleUndo(
  context: Context,
  id: string,
  base: string,
  intent: IntentOf<'undo'>,
): Promise<string | undefined> {
  const isReverted = await settleAdvance(context, id, base, intent);
  return update(context, (ledger) => {
    delete ledger.mission(id).intent;
    return isReverted ? addSuccessor(ledger, id, { commit: intent.redo }) : undefined;
  });
}

function addSuccessor(ledger: Ledger, id: string, origin: Origin | undefined): string {
  const old = ledger.recall(id);
  const successor = {
    ...newMission(ledger.nextId('mission'), structuredClone(old), ledger.now),
    origin,
    undoes: id,
  };
  successor.orderDeps = [...old.orderDeps];
  successor.notes = [...old.notes, `Brings back the work of ${id}.`];
  old.undoneBy = successor.id;
  const follow = (ids: string[]): string[] => ids.map((dep) => (dep === id ? successor.id : dep));
  for (const dependant of ledger.openMissions) {
    dependant.deps = follow(dependant.deps);
    dependant.orderDeps = follow(dependant.orderDeps);
  }
  ledger.state.missions.push(successor);
  ledger.log(old, `undone; its work is in ${successor.id}`);
  ledger.log(successor, `opened to undo ${id}`);
  return successor.id;
}

/** Gives the successor its worktree and makes it active. A set-up that fails is retried at the next spawn. */
export function reopen(context: Context, id: string): Promise<Mission> {
  return underLock(context, id, async (locked) => {
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    const worktree = mission.worktree ?? (await createWorktree(locked, ledger, mission));
    await setUp(locked, id, worktree);
    return update(locked, (current) => {
      const reopened = current.mission(id);
      if (reopened.status === 'planned') setStatus(current, reopened, 'active');
      return reopened;
    });
  });
}
