import * as z from 'zod';
import { messageOf } from '../../platform/errors';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { commitId, commitMessage, milliseconds, missionId } from '../calls/parameters';
import { mergeMission } from '../landing/merge';
import { THE_TOWER } from '../model/callers';
import { type Conflict, conflictsAmongOpen } from '../queries/radar';
import { conflictResult, stringField } from '../queries/results';
import type { Context } from '../runtime/context';

export const merge = operation({
  description:
    'Merge one completed mission into the base if every gate passes. tower_land also catches up with the base and checks.',
  roles: THE_TOWER,
  writes: true,
  idempotent: true,
  long: 'shared',
  input: {
    missionId,
    timeoutMs: milliseconds(86_400_000).min(1).optional().describe('Deadline for git and its hooks'),
    expectedTip: commitId.optional().describe('Merge only if the branch is at this commit'),
    message: commitMessage.optional().describe('In place of merge.message'),
  },
  output: successOrRefusal({
    mergedCommit: stringField('Null for a survey').nullable(),
    reconciled: z.literal(true).optional().describe('The base held the work already'),
    recoveredFromFailure: z
      .literal(true)
      .optional()
      .describe('Git reported a failure, but made the right commit'),
    alreadyMerged: z.literal(true).optional().describe('It was merged before'),
    conflicts: z.array(conflictResult).describe('Open missions that now conflict with the base'),
  }),
  async run(context, { missionId: id, ...request }) {
    const [result, conflicts] = await Promise.all([
      mergeMission(context, id, request),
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
    return conflicts.filter((conflict) => conflict.with !== ledger.baseOf(ledger.mission(id)));
  } catch (error) {
    context.log(messageOf(error));
    return [];
  }
}
