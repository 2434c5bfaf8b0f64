import * as z from 'zod';
import { toCodedError } from '../../platform/errors';
import { joinTexts, listFirstFew } from '../../platform/phrase';
import { step, type Step, type Unworded } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { missionIds } from '../calls/parameters';
import { runCommands } from '../checks/commands';
import { removeIdleCheckWorktrees } from '../checks/pool';
import { rescueRef } from '../git/snapshot';
import { endOrphanedCommands } from '../landing/recovery';
import { THE_TOWER } from '../model/callers';
import type { Mission } from '../model/records';
import { TRY_AGAIN } from '../model/steps';
import { remedyFields, stringField, stringsField } from '../queries/results';
import { isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { isPresent } from '../worktrees/location';
import { removeWorktree, takeInventory } from '../worktrees/remove';
import { rescue } from '../worktrees/rescue';

const decision = z.object({
  missionId: stringField('Its mission'),
  action: z.enum(['removed', 'would-remove', 'kept']).describe('What became of the worktree'),
  reason: stringField('Why'),
  ...remedyFields,
  ignored: stringsField('Ignored files and folders, which go with it and are not rescued').optional(),
  rescueRef: stringField('Where its commits and files are saved').optional(),
  teardownFailed: z.literal(true).optional().describe('A teardown command failed, as `reason` says'),
});

type Decision = Unworded<z.infer<typeof decision>>;

interface Options {
  force?: boolean;
  dryRun?: boolean;
}

export const teardown = operation({
  description:
    'Remove the worktrees of merged and abandoned missions. Commits and files are saved under a rescue ref first.',
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: {
    force: z
      .boolean()
      .optional()
      .describe('Also those with uncommitted files, or whose teardown commands fail'),
    dryRun: z.boolean().optional().describe('Only say what would happen'),
    exclude: missionIds.optional().describe('Missions to keep'),
    missionIds: missionIds.optional().describe('Only these missions'),
  },
  output: success({
    decisions: z.array(decision).describe('One for each closed mission with a worktree'),
    checkWorktrees: stringsField('The check worktrees that went too, once no mission was open').optional(),
  }),
  async run(context, { exclude = [], missionIds: only, ...options }) {
    const ledger = await context.store.read();
    // A mistyped exclusion must not cost the worktree that it was meant to keep.
    for (const id of [...exclude, ...(only ?? [])]) ledger.mission(id);
    if (!options.dryRun) await endOrphanedCommands(context);
    const decisions: Decision[] = [];
    for (const { id } of ledger.state.missions.filter(
      (mission) => isDue(mission) && (only?.includes(mission.id) ?? true),
    )) {
      const kept = (reason: string, remedy: readonly Step[] = []): Decision => ({
        missionId: id,
        action: 'kept',
        reason,
        remedy,
      });
      if (exclude.includes(id)) decisions.push(kept('It is excluded.'));
      else if (context.signal.aborted) decisions.push(kept('The teardown was cancelled.'));
      else {
        decisions.push(
          await underLock(context, id, (locked) => decide(locked, id, options)).catch((error: unknown) => {
            const { detail, steps } = toCodedError(error);
            return kept(detail, steps);
          }),
        );
      }
    }
    const { missions } = (await context.store.read()).state;
    const isIdle =
      !options.dryRun && !missions.some((mission) => isOpen(mission) || (only && mission.worktree));
    return {
      ok: true,
      decisions,
      checkWorktrees: isIdle ? await removeIdleCheckWorktrees(context, options) : [],
    };
  },
});

function isDue(mission: Mission): boolean {
  return !isOpen(mission) && mission.worktree !== null;
}

async function decide(context: Context, id: string, { force, dryRun }: Options): Promise<Decision> {
  const { worktree, status } = (await context.store.read()).mission(id);
  if (!worktree) {
    return { missionId: id, action: 'removed', reason: 'Its worktree is gone already.', remedy: [] };
  }
  const { obstacle, unsaved, ignored } = await takeInventory(context, id, worktree);
  if (obstacle) return { missionId: id, action: 'kept', ...obstacle, ignored };
  if (unsaved.length > 0 && !force) {
    return {
      missionId: id,
      action: 'kept',
      reason: `Uncommitted: ${listFirstFew(unsaved)}.`,
      remedy: [step('Rescue them and remove it.', 'teardown', { missionIds: [id], force: true })],
      ignored,
    };
  }
  const reason = [
    `It is ${status}.`,
    ...(unsaved.length > 0 ? [`Rescued: ${listFirstFew(unsaved)}.`] : []),
    ...(ignored.length > 0 ? [`Ignored files go with it: ${listFirstFew(ignored)}.`] : []),
  ].join(' ');
  if (dryRun) return { missionId: id, action: 'would-remove', reason, remedy: [], ignored };
  context.progress(`${id}: removing its worktree`);
  const commands = (await isPresent(context, worktree)) ? context.config['worktrees.teardown'] : [];
  // A command such as `make clean` may delete what a rescue would have saved.
  if (commands.length > 0) await rescue(context, id, worktree, 'saved before its teardown commands');
  const failure = await runCommands(context, id, worktree, 'teardown', commands);
  if (failure && (!force || failure.ended === 'cancelled')) {
    const anyway = step('To remove it all the same, force it.', 'teardown', {
      missionIds: [id],
      force: true,
    });
    return {
      missionId: id,
      action: 'kept',
      reason: failure.summary,
      remedy: [TRY_AGAIN, anyway],
      ignored,
      teardownFailed: true,
    };
  }
  await removeWorktree(context, id, worktree);
  const said = failure ? joinTexts([reason, failure.summary], '\n') : reason;
  return {
    missionId: id,
    action: 'removed',
    reason: said,
    ...(failure && { teardownFailed: true }),
    remedy: [],
    ignored,
    rescueRef: rescueRef(id),
  };
}
