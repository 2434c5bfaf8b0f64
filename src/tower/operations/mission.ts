import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import { listFirstFew } from '../../platform/phrase';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import {
  filledText,
  glob,
  line,
  list,
  missionId,
  missionIds,
  oneOf,
  oneOrMany,
  text,
} from '../calls/parameters';
import { AGENT_NAMES } from '../crew/choice';
import { refuse } from '../gates/blockers';
import { completionBlockers, inspectWork, markCompleted } from '../gates/completion';
import { type Caller, isPerson, THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { type Mission, MISSION_STATUSES, type MissionStatus } from '../model/records';
import { presentMission } from '../queries/presentation';
import { missionResult, stringsField } from '../queries/results';
import { assertCanMove, assertNoIntent, assertOpen, CREW_FIELDS } from '../rules/lifecycle';
import { missionBase } from '../runtime/base';
import { type Context, update } from '../runtime/context';
import { updateWithinLimit } from '../runtime/state-size';
import type { Ledger } from '../store/ledger';
import { notifyTower, nudgeWorker } from '../store/mail';
import { changeCrew } from '../store/crew-changes';
import { changeBase, changeDeps, dependantsOf, lostItsDependency } from '../store/relations';
import { usingReserve } from '../store/reserve';
import { decideScope, requestScope } from '../store/scope-changes';
import { block, close, interruptAll, liftLimit, setStatus } from '../store/transitions';
import { isPresent } from '../worktrees/location';
import { checkOutScope } from '../worktrees/sparse';

const tasks = oneOrMany(
  z.union([filledText, z.number()], "must be a task's text or number").transform(String),
);
const agentName = oneOf([...AGENT_NAMES, 'default']).optional();

const input = {
  missionId,
  status: oneOf(MISSION_STATUSES).optional().describe('Tower only. abandoned needs a note'),
  note: filledText.optional().describe('Add a note'),
  blocker: filledText.optional().describe('Say what stops the work; blocks the mission'),
  clearBlockers: z.boolean().optional().describe('Remove all blockers'),
  taskAdd: oneOrMany(filledText).optional().describe('Tasks to add'),
  taskDone: tasks.optional().describe('Tasks that are done, by text or by number from 1'),
  taskDrop: tasks.optional().describe('Tasks to drop, likewise'),
  scope: list(glob).optional().describe('The whole new scope. From a worker: globs to ask the tower for'),
  scopeAdd: oneOrMany(glob).optional().describe('Globs to add to the scope. From a worker: to ask for'),
  grantScope: z
    .boolean()
    .optional()
    .describe("Tower only. Grant, or with false decline, the worker's scope request"),
  title: line.optional().describe('Tower only. New title'),
  context: text.optional().describe('Tower only. New context'),
  base: line.optional().describe('Tower only. The branch to land on'),
  deps: missionIds.optional().describe('Tower only. All the missions that must merge first'),
  agent: agentName.describe('Tower only. The agent of its next worker'),
  model: line.optional().describe("Tower only. That agent's model, or default"),
  reviewerAgent: agentName.describe('Tower only. The agent of its next reviewer'),
  reviewerModel: line.optional().describe("Tower only. That agent's model, or default"),
};

const TOWER_ONLY = ['status', 'grantScope', 'title', 'context', 'base', 'deps', ...CREW_FIELDS] as const;

type Edit = z.output<z.ZodObject<typeof input>>;

export const mission = operation({
  description: "Change a mission's tasks, notes, blockers, scope, base, dependencies or status.",
  roles: [...THE_TOWER, 'worker'],
  writes: true,
  needsNoTrust: true,
  restricted: Object.fromEntries(TOWER_ONLY.map((name) => [name, THE_TOWER])),
  ownMissionOnly: true,
  input,
  output: successOrRefusal({
    mission: missionResult.describe('The mission as it is now'),
    dependants: stringsField('If it was abandoned: the open missions that depend on it').optional(),
    warnings: stringsField('How the abandonment affects each of `dependants`').optional(),
  }),
  async run(context, edit) {
    const { caller } = context;
    assertAuthorised(caller, edit);
    const before = await context.store.read();
    const isCompleting = edit.status === 'completed' && before.mission(edit.missionId).status === 'blocked';
    const work = isCompleting ? await inspectWork(context, before, edit.missionId) : undefined;
    const base = await missionBase(context, before, before.state.base ?? '', edit.base);

    const save = wayToSave(edit, caller);
    const result = await save(context, (ledger) => {
      const target = ledger.mission(edit.missionId);
      assertOpen(target);
      assertNoIntent(target);
      const { status } = edit;
      if (status !== undefined && status !== target.status) assertCanMove(target, status);
      if (work) {
        const trial = {
          ...target,
          tasks: editedTasks(target, edit),
          blockers: edit.clearBlockers ? [] : target.blockers,
        };
        const blockers = completionBlockers(ledger, trial, work, caller);
        if (blockers.length > 0) return refuse(...blockers);
      }
      if (edit.base !== undefined) changeBase(ledger, target, base);
      if (edit.deps) changeDeps(ledger, target, edit.deps);
      changeCrew(ledger, target, edit);
      applyEdits(ledger, target, edit, caller);
      if (work) markCompleted(ledger, target, work, caller);
      else if (status !== undefined && status !== target.status) move(ledger, target, status, edit, caller);
      const dependants = status === 'abandoned' ? dependantsOf(ledger, target) : [];
      return {
        ok: true as const,
        mission: presentMission(target, ledger),
        ...(dependants.length > 0 && {
          dependants: dependants.map(({ id }) => id),
          warnings: dependants.map((dependant) => lostItsDependency(dependant, target.id)),
        }),
      };
    });
    if (edit.scope ?? edit.scopeAdd ?? edit.grantScope) {
      const { worktree, scope } = (await context.store.read()).mission(edit.missionId);
      if (worktree && (await isPresent(context, worktree))) await checkOutScope(context, worktree, scope);
    }
    return result;
  },
});

/** Abandoning is one way to shrink the state and to free the disk, so it works when either is full. */
function wayToSave(
  { status, note, blocker, taskAdd, context, scope, scopeAdd }: Edit,
  { role }: Caller,
): typeof update {
  if (status === 'abandoned') return abandoning;
  const request = role === 'worker' ? (scope ?? scopeAdd) : undefined;
  return (note ?? blocker ?? taskAdd ?? context ?? request) === undefined ? update : updateWithinLimit;
}

function abandoning<T>(context: Context, change: (ledger: Ledger) => T): Promise<T> {
  return usingReserve(context, () => update(context, change));
}

function assertAuthorised({ role }: Caller, edit: Edit): void {
  const forbidden = TOWER_ONLY.filter((key) => edit[key] !== undefined);
  if (role !== 'worker' || forbidden.length === 0) return;
  throw new CodedError(
    'not-authorized',
    `Only the tower may set ${listFirstFew(forbidden)}. To stop, set a blocker. To finish, complete the mission.`,
  );
}

function applyEdits(ledger: Ledger, target: Mission, edit: Edit, caller: Caller): void {
  target.title = edit.title ?? target.title;
  target.context = edit.context ?? target.context;
  const tasksBefore = JSON.stringify(target.tasks);
  target.tasks = editedTasks(target, edit);
  if (JSON.stringify(target.tasks) !== tasksBefore) {
    ledger.log(
      target,
      `${target.tasks.filter(({ status }) => status !== 'open').length} of ${target.tasks.length} tasks closed`,
    );
  }
  if (edit.note !== undefined) {
    target.notes.push(edit.note);
    ledger.log(target, `note: ${edit.note}`);
  }
  if (edit.clearBlockers) {
    assertMayLiftLimit(target, caller);
    liftLimit(target);
    target.blockers = [];
    ledger.log(target, 'blockers cleared');
    // A worker cannot set a status, so this is its only way on.
    if (caller.role === 'worker' && target.status === 'blocked') setStatus(ledger, target, 'active');
  }
  if (edit.blocker !== undefined) {
    block(ledger, target, { setBy: 'person', text: edit.blocker });
    if (caller.role === 'worker') {
      notifyTower(ledger, target, `${target.id} is blocked`, edit.blocker, 'blocker');
    }
  }
  const { scope, scopeAdd, grantScope } = edit;
  if (caller.role === 'worker') {
    requestScope(ledger, target, [...(scope ?? []), ...(scopeAdd ?? [])], edit.note);
  } else if (scope || scopeAdd || grantScope !== undefined) decideScope(ledger, target, edit, caller);
}

function editedTasks({ id, tasks: current }: Mission, edit: Edit): Mission['tasks'] {
  const added = (edit.taskAdd ?? []).map((item) => ({ text: item.trim(), status: 'open' as const }));
  const edited: Mission['tasks'] = [...structuredClone(current), ...added];
  if (edited.length > LIMITS.listItems) {
    throw invalidArguments([`taskAdd: over the limit of ${LIMITS.listItems} tasks`]);
  }
  for (const [key, status] of [
    ['taskDone', 'done'],
    ['taskDrop', 'dropped'],
  ] as const) {
    for (const name of edit[key] ?? []) {
      const wanted = name.trim().toLowerCase();
      const named = edited.filter((task) => task.text.toLowerCase() === wanted);
      const task = named.find((twin) => twin.status === 'open') ?? named[0] ?? edited[Number(wanted) - 1];
      const known =
        listFirstFew(
          edited.map((each, index) => `${index + 1}. ${each.text.slice(0, 80)}`),
          20,
        ) || 'none';
      if (!task) {
        throw invalidArguments([
          `${key}: ${id} has no task "${wanted.slice(0, 80)}"; its tasks are ${known}`,
        ]);
      }
      task.status = status;
    }
  }
  return edited;
}

function move(ledger: Ledger, target: Mission, status: MissionStatus, { note }: Edit, caller: Caller): void {
  if (status === 'completed') {
    throw new CodedError('invalid-transition', `${target.id} changed meanwhile. Try again.`);
  }
  if (status === 'abandoned') {
    if (note === undefined) throw invalidArguments(['note: say why the mission is abandoned']);
    close(ledger, target, status);
    return;
  }
  setStatus(ledger, target, status);
  if (status === 'paused') interruptAll(ledger, target);
  if (status !== 'active') return;
  assertMayLiftLimit(target, caller);
  liftLimit(target);
  nudgeWorker(
    ledger,
    target,
    caller,
    `${target.id} is active again`,
    note ?? 'Go on with it, and complete it when it is done.',
  );
}

function assertMayLiftLimit({ id, limitReached }: Mission, caller: Caller): void {
  if (limitReached && !isPerson(caller)) {
    throw new CodedError(
      'not-authorized',
      `${id} reached a limit, which only a person may lift. Tell the user.`,
    );
  }
}
