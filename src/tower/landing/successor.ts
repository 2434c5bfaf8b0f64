import { setUp } from '../checks/setup';
import type { IntentOf, Mission, Origin } from '../model/records';
import { newMission } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import type { Ledger } from '../store/ledger';
import { setStatus } from '../store/transitions';
import { createWorktree } from '../worktrees/create';

// The new mission that holds the work of one that was undone.

/** Ends an undo's intent, and returns the new mission's id if the revert reached the base. */
export function recordUndo(
  context: Context,
  id: string,
  { redo, target }: IntentOf<'undo'>,
  hasMoved: boolean,
): Promise<string | undefined> {
  return update(context, (ledger) => {
    delete ledger.mission(id).intent;
    return hasMoved ? addSuccessor(ledger, id, { commit: redo, start: target }) : undefined;
  });
}

export function addSuccessor(ledger: Ledger, id: string, origin: Origin | undefined): string {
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
