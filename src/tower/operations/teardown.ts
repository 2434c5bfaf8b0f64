import * as z from 'zod';
import { messageOf } from '../../platform/errors';
import { operation } from '../calls/operation';
import { missionIds } from '../calls/parameters';
import { rescueRef } from '../git/snapshot';
import { endOrphanedCommands } from '../landing/recovery';
import { some } from '../model/blockers';
import { THE_TOWER } from '../model/callers';
import type { Mission } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { removeWorktree, takeInventory } from '../worktrees/remove';

interface Decision {
  missionId: string;
  action: 'removed' | 'would-remove' | 'kept';
  reason: string;
  /** Ignored files and folders, which go with the worktree and are not rescued. */
  ignored?: string[];
  rescueRef?: string;
}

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
    force: z.boolean().optional().describe('Also those with uncommitted files'),
    dryRun: z.boolean().optional().describe('Only say what would happen'),
    exclude: missionIds.optional().describe('Missions to keep'),
    missionIds: missionIds.optional().describe('Only these missions'),
  },
  async run(context, { exclude = [], missionIds: only, ...options }) {
    const ledger = await context.store.read();
    // A mistyped exclusion must not cost the worktree that it was meant to keep.
    for (const id of [...exclude, ...(only ?? [])]) ledger.mission(id);
    if (!options.dryRun) await endOrphanedCommands(context);
    const decisions: Decision[] = [];
    for (const { id } of ledger.state.missions.filter(
      (mission) => isDue(mission) && (only?.includes(mission.id) ?? true),
    )) {
      const kept = (reason: string): Decision => ({ missionId: id, action: 'kept', reason });
      if (exclude.includes(id)) decisions.push(kept('It is excluded.'));
      else if (context.signal.aborted) decisions.push(kept('The teardown was cancelled.'));
      else {
        decisions.push(
          await underLock(context, id, (locked) => decide(locked, id, options)).catch((error: unknown) =>
            kept(messageOf(error)),
          ),
        );
      }
    }
    return { ok: true as const, decisions };
  },
});

function isDue(mission: Mission): boolean {
  return !isOpen(mission) && mission.worktree !== null;
}

async function decide(context: Context, id: string, { force, dryRun }: Options): Promise<Decision> {
  const { worktree, status } = (await context.store.read()).mission(id);
  if (!worktree) return { missionId: id, action: 'removed', reason: 'Its worktree is gone already.' };
  const { obstacle, unsaved, ignored } = await takeInventory(context, id, worktree);
  if (obstacle) return { missionId: id, action: 'kept', reason: obstacle, ignored };
  if (unsaved.length > 0 && !force) {
    return {
      missionId: id,
      action: 'kept',
      reason: `Uncommitted: ${some(unsaved)}. Pass force to rescue them and remove it.`,
      ignored,
    };
  }
  const reason = [
    `It is ${status}.`,
    ...(unsaved.length > 0 ? [`Rescued: ${some(unsaved)}.`] : []),
    ...(ignored.length > 0 ? [`Ignored files go with it: ${some(ignored)}.`] : []),
  ].join(' ');
  if (dryRun) return { missionId: id, action: 'would-remove', reason, ignored };
  context.progress(`${id}: removing its worktree`);
  await removeWorktree(context, id, worktree);
  return { missionId: id, action: 'removed', reason, ignored, rescueRef: rescueRef(id) };
}
