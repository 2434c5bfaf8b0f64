import { setUp } from '../checks/setup';
import type { Agent, IntentOf, Mission, Origin } from '../model/records';
import { newMission, workerNameOf } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { joinAttempts, rivalsOf } from '../store/attempts';
import type { Ledger } from '../store/ledger';
import { takePlace } from '../store/relations';
import { setStatus } from '../store/transitions';
import { provideWorktree } from '../spares/take';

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
  const draft = { ...structuredClone(old), ...agentOf(old, lastWorkerOf(ledger, id)) };
  const successor = {
    ...newMission(ledger.nextId('mission'), draft, ledger.now),
    origin,
    undoes: id,
    workMs: old.workMs,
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
  if (old.attempts) {
    joinAttempts(ledger, successor, old);
    // Taking a landed attempt back to mend it does not question the choice.
    if (old.status === 'merged' && old.chosen && rivalsOf(ledger, successor).length === 0) {
      successor.chosen = true;
    }
  }
  takePlace(ledger, successor);
  ledger.log(old, `undone; its work is in ${successor.id}`);
  ledger.log(successor, `opened to undo ${id}`);
  return successor.id;
}

/** Gives the successor its worktree and makes it active. A set-up that fails is retried at the next spawn. */
export function reopen(context: Context, id: string): Promise<Mission> {
  return underLock(context, id, async (locked) => {
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    await (mission.worktree ? setUp(locked, id, mission.worktree) : provideWorktree(locked, ledger, mission));
    return update(locked, (current) => {
      const reopened = current.mission(id);
      if (reopened.status !== 'planned') return reopened;
      setStatus(current, reopened, 'active');
      if (wasDoneByHand(current, reopened)) enrolByHand(current, reopened);
      return reopened;
    });
  });
}

/** Whether this mission undoes one whose work a person did, and nobody has taken it on since. */
export function wasDoneByHand(ledger: Ledger, { undoes, owner }: Mission): boolean {
  return undoes !== undefined && owner === null && lastWorkerOf(ledger, undoes)?.runtime === 'manual';
}

function lastWorkerOf(ledger: Ledger, id: string): Agent | undefined {
  return ledger.record(id).roster.findLast(({ role }) => role === 'worker');
}

/** The agent and the model that did the work go on with it, unless the mission names others. */
function agentOf({ agent, model }: Mission, worker?: Agent): Pick<Mission, 'agent' | 'model'> {
  if (!worker || worker.runtime === 'manual') return { agent, model };
  const used = worker.agent ?? (worker.runtime === 'dsh' ? 'dsh' : 'custom');
  return (agent ?? used) === used ? { agent: used, model: model ?? worker.model } : { agent, model };
}

/** This worker gets no token, which tells a later spawn that it may take the place without asking. */
function enrolByHand(ledger: Ledger, mission: Mission): void {
  const name = workerNameOf(mission);
  if (ledger.findAgent(name)) return;
  ledger.state.roster.push({
    name,
    role: 'worker',
    missionId: mission.id,
    runtime: 'manual',
    state: 'manual',
    lastActivity: ledger.now,
    tokensUsed: 0,
  });
  mission.owner = name;
}
