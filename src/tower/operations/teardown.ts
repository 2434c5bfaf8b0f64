import * as z from 'zod';
import { toCodedError } from '../../platform/errors';
import { joinTexts, listFirstFew, phrase } from '../../platform/phrase';
import { step, type Step, type Unworded } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { missionIds } from '../calls/parameters';
import { runCommands } from '../checks/commands';
import { removeIdleCheckWorktrees } from '../checks/pool';
import { rescueRef } from '../git/snapshot';
import { endOrphanedCommands } from '../landing/recovery';
import { THE_TOWER } from '../model/callers';
import type { Mission, Worktree } from '../model/records';
import { REPAIR, TRY_AGAIN } from '../model/steps';
import { remedyFields, stringField, stringsField } from '../queries/results';
import { assertNoIntent, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { removeUnwantedSpares } from '../spares/remove';
import { usingReserve } from '../store/reserve';
import { describeRepointed, hooksNaming, INSTALL_HOOK_AGAIN } from '../worktrees/hooks';
import { type Inventory, type Obstacle, takeInventory } from '../worktrees/inventory';
import { describeLeftover, sweepLeftovers } from '../worktrees/leftovers';
import { removeWorktree, saveWhole } from '../worktrees/remove';
import { makeRoom } from '../worktrees/room';
import { isUnderWay, latestRun } from '../worktrees/run-record';
import { describeRunning, lookForRunning, type Running, stillThere } from '../worktrees/running';

const decision = z.object({
  missionId: stringField('Its mission'),
  action: z.enum(['removed', 'would-remove', 'kept']).describe('What became of the worktree'),
  reason: stringField('Why'),
  ...remedyFields,
  ignored: stringsField(
    'Ignored files and folders, which are deleted with the worktree and not saved',
  ).optional(),
  rescueRef: stringField('Where its commits and files are saved').optional(),
  leftovers: stringsField('Folders that stay on disk, as `reason` says').optional(),
  teardownFailed: z.literal(true).optional().describe('A teardown command failed, as `reason` says'),
  running: z
    .array(
      z.object({
        pid: z.int().optional().describe('Absent where the system hides who holds a port'),
        command: stringField('The start of its command line').optional(),
        ports: z.array(z.int()).describe("Those of the mission's ports on which it listens"),
      }),
    )
    .optional()
    .describe('What still runs in the worktree or on its ports, as `reason` says. Tower does not stop it'),
});

type Decision = Unworded<z.infer<typeof decision>>;

type Outcome = Decision & Pick<Obstacle, 'lacksRoom'>;
type Why = Pick<Outcome, 'reason' | 'remedy' | 'lacksRoom'>;

interface Options {
  force?: boolean;
  dryRun?: boolean;
}

export const teardown = operation({
  description:
    'Remove the worktrees of merged and abandoned missions. Commits and files are saved under a rescue ref first. Warns of processes that still run there.',
  roles: THE_TOWER,
  writes: true,
  idempotent: true,
  long: 'shared',
  input: {
    force: z
      .boolean()
      .optional()
      .describe('Even with uncommitted files, a running worktrees.run or failing teardown commands'),
    dryRun: z.boolean().optional().describe('Only say what would happen'),
    exclude: missionIds.optional().describe('Missions to keep'),
    missionIds: missionIds.optional().describe('Only these missions'),
  },
  output: success({
    decisions: z.array(decision).describe('One for each closed mission with a worktree'),
    checkWorktrees: stringsField(
      'The check worktrees that were also removed, because no mission is open',
    ).optional(),
    spares: stringsField(
      'The spare worktrees that were also removed, because they are no longer wanted',
    ).optional(),
  }),
  run: (context, request) => usingReserve(context, () => tearDownAll(context, request)),
});

async function tearDownAll(
  context: Context,
  { exclude = [], missionIds: only, ...options }: Options & { exclude?: string[]; missionIds?: string[] },
): Promise<{ ok: true; decisions: Decision[]; checkWorktrees: string[]; spares?: string[] }> {
  const ledger = await context.store.read();
  // A mistyped exclusion must not cost the worktree that it was meant to keep.
  for (const id of [...exclude, ...(only ?? [])]) ledger.mission(id);
  if (!options.dryRun) {
    await endOrphanedCommands(context);
    await sweepLeftovers(context);
  }
  const due = ledger.state.missions.filter(
    (mission) => isDue(mission) && (only?.includes(mission.id) ?? true),
  );
  // Afterwards, no process would have its folder at that path.
  const running = await lookForRunning(context, due);
  const decisions = new Map<string, Outcome>();
  for (const { id } of due) {
    decisions.set(
      id,
      exclude.includes(id) ? keptFor(id, 'It is excluded.') : await tearDown(context, id, options),
    );
  }
  // The worktrees that went have made room.
  for (const [id, { lacksRoom }] of decisions) {
    if (lacksRoom) decisions.set(id, await tearDown(context, id, options));
  }
  const { missions } = (await context.store.read()).state;
  const isIdle =
    !options.dryRun && !missions.some((mission) => isOpen(mission) || (only && mission.worktree));
  const spares = options.dryRun || only ? [] : await removeUnwantedSpares(context);
  return {
    ok: true,
    decisions: await Promise.all(
      [...decisions].map(async ([id, { lacksRoom: _, ...decided }]) =>
        warnedOf(await stillThere(running.get(id) ?? []), decided),
      ),
    ),
    checkWorktrees: isIdle ? await removeIdleCheckWorktrees(context, options) : [],
    ...(spares.length > 0 && { spares }),
  };
}

function warnedOf(running: Running[], decided: Decision): Decision {
  if (running.length === 0) return decided;
  const warning = `Still running there: ${describeRunning(running)}.`;
  const stop = decided.action === 'would-remove' ? [] : [step('Stop what you no longer need.')];
  return {
    ...decided,
    running,
    reason: joinTexts([decided.reason, warning], ' '),
    remedy: [...stop, ...decided.remedy],
  };
}

function isDue(mission: Mission): boolean {
  return !isOpen(mission) && mission.worktree !== null;
}

function keptFor(id: string, reason: string, remedy: readonly Step[] = []): Decision {
  return { missionId: id, action: 'kept', reason, remedy };
}

function keptWith(id: string, { ignored }: Inventory, why: Why): Outcome {
  return { missionId: id, action: 'kept', ...why, ignored };
}

function forced(id: string, text: Step['text']): Step {
  return step(text, 'teardown', { missionIds: [id], force: true });
}

/** A worktree that cannot be removed does not stop the others. */
async function tearDown(context: Context, id: string, options: Options): Promise<Outcome> {
  if (context.signal.aborted) return keptFor(id, 'The teardown was cancelled.');
  try {
    return await underLock(context, id, (locked) => decide(locked, id, options));
  } catch (error) {
    const { detail, steps } = toCodedError(error);
    const { intent } = (await context.store.read()).mission(id);
    return intent?.kind === 'remove'
      ? keptFor(id, `Its removal was cut short. ${detail}`, [REPAIR])
      : keptFor(id, detail, steps);
  }
}

async function decide(context: Context, id: string, { force, dryRun }: Options): Promise<Outcome> {
  const mission = (await context.store.read()).mission(id);
  const { worktree, status } = mission;
  if (!worktree) {
    return { missionId: id, action: 'removed', reason: 'Its worktree is gone already.', remedy: [] };
  }
  assertNoIntent(mission);
  const inventory = await takeInventory(context, id, worktree);
  const { obstacle, unsaved, ignored } = inventory;
  const kept = (why: Why): Outcome => keptWith(id, inventory, why);
  if (obstacle) return kept(obstacle);
  if (!force && isUnderWay(await latestRun(context, id))) {
    return kept({
      reason: 'Its worktrees.run command is running.',
      remedy: [forced(id, phrase('Stop that first, or remove it all the same.'))],
    });
  }
  if (unsaved.length > 0 && !force) {
    return kept({
      reason: `Uncommitted: ${listFirstFew(unsaved)}.`,
      remedy: [forced(id, phrase('Rescue them and remove it.'))],
    });
  }
  const reason = [
    `It is ${status}.`,
    ...(unsaved.length > 0 ? [`Rescued: ${listFirstFew(unsaved)}.`] : []),
    ...(ignored.length > 0 ? [`Ignored files go with it: ${listFirstFew(ignored)}.`] : []),
  ].join(' ');
  if (dryRun) return { missionId: id, action: 'would-remove', reason, remedy: [], ignored };

  const withIgnored = ignored.length > 0 ? `, with the ignored ${listFirstFew(ignored)}` : '';
  context.progress(`${id}: removing its worktree${withIgnored}`);
  const deleted = await makeRoom(context, worktree, inventory);
  const outcome = await remove(context, { id, worktree, inventory, reason, force });
  if (outcome.action === 'removed' || deleted.length === 0) return outcome;
  const room = `The ignored ${listFirstFew(deleted)} went, to make room for its rescue.`;
  return { ...outcome, reason: joinTexts([outcome.reason, room], '\n') };
}

interface Removable extends Options {
  id: string;
  worktree: Worktree;
  inventory: Inventory;
  /** What to say once it has gone. */
  reason: string;
}

/** Runs the teardown commands, then removes the worktree. */
async function remove(
  context: Context,
  { id, worktree, inventory, reason, force }: Removable,
): Promise<Outcome> {
  const { ignored } = inventory;
  const kept = (why: Why): Outcome => keptWith(id, inventory, why);
  const commands = inventory.folder ? context.config['worktrees.teardown'] : [];
  if (commands.length > 0) {
    // A command such as `make clean` may delete what a rescue would have saved.
    const saved = await saveWhole(context, id, worktree, inventory, 'saved before its teardown commands');
    if (saved.obstacle) return kept(saved.obstacle);
  }
  const failure = await runCommands(context, id, worktree, 'teardown', commands);
  if (failure && (!force || failure.ended === 'cancelled')) {
    const remedy = [
      ...(failure.blocker?.remedy ?? [TRY_AGAIN]),
      forced(id, phrase('To remove it all the same, force it.')),
    ];
    return { ...kept({ reason: failure.summary, remedy }), teardownFailed: true };
  }

  const current = commands.length > 0 ? await takeInventory(context, id, worktree) : inventory;
  if (current.obstacle) return kept(current.obstacle);
  const hooks = await hooksNaming(context, worktree.path);
  const removal = await removeWorktree(context, id, worktree, current);
  const told = (text: string): string => [text, ...removal.leftovers.map(describeLeftover)].join(' ');
  const leftovers =
    removal.leftovers.length > 0 ? { leftovers: removal.leftovers.map(({ path }) => path) } : {};
  if (removal.obstacle) {
    return { ...kept({ ...removal.obstacle, reason: told(removal.obstacle.reason) }), ...leftovers };
  }
  const said = [told(reason), ...hooks.map((hook) => describeRepointed(hook, worktree.path))].join(' ');
  return {
    missionId: id,
    action: 'removed',
    reason: failure ? joinTexts([said, failure.summary], '\n') : said,
    ...(failure && { teardownFailed: true }),
    ...leftovers,
    remedy: hooks.length > 0 ? [INSTALL_HOOK_AGAIN] : [],
    ignored,
    rescueRef: rescueRef(id),
  };
}
