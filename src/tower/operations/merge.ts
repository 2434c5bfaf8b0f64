import { messageOf } from '../../platform/errors';
import { THE_TOWER } from '../callers';
import type { Context } from '../context';
import { mergeMission } from '../landing/merge';
import { type Conflict, conflictsAmongOpen } from '../landing/radar';
import { operation } from '../operation';
import { milliseconds, missionId } from '../parameters';

export const merge = operation({
  description:
    'Merge one completed mission into the base if every gate passes. tower_land also rebases and checks.',
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: {
    missionId,
    timeoutMs: milliseconds(86_400_000).min(1).optional().describe('Deadline for git and its hooks'),
  },
  async run(context, { missionId: id, timeoutMs }) {
    const [result, conflicts] = await Promise.all([
      mergeMission(context, id, timeoutMs),
      rivalsOf(context, id),
    ]);
    return result.ok ? { ...result, conflicts } : result;
  },
});

/** The open missions that this merge leaves in conflict with the base. It is advice, so it never fails a merge. */
async function rivalsOf(context: Context, id: string): Promise<Conflict[]> {
  try {
    const ledger = await context.store.read();
    const started = ledger.openMissions.filter(({ worktree }) => worktree);
    const wanted = started.length > 1 ? started.filter((mission) => mission.id === id) : [];
    const conflicts = (await conflictsAmongOpen(context, ledger, wanted)).get(id) ?? [];
    return conflicts.filter((conflict) => conflict.with !== ledger.base);
  } catch (error) {
    context.log(messageOf(error));
    return [];
  }
}
