import * as z from 'zod';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { missionId } from '../calls/parameters';
import { rebaseMission } from '../landing/rebase';
import { THE_TOWER } from '../model/callers';
import { stringField, stringsField } from '../queries/results';

export const rebase = operation({
  description:
    "Bring a mission's branch up to date with the base. A conflict changes nothing and blocks the mission.",
  roles: THE_TOWER,
  writes: true,
  idempotent: true,
  long: 'shared',
  input: { missionId, resolve: z.boolean().optional().describe('Hand a conflict to the worker to resolve') },
  output: successOrRefusal({
    oldTip: stringField('The commit before'),
    newTip: stringField('The commit after'),
    reviewWaived: z.boolean().describe('Its review still holds'),
    reconciled: z.literal(true).optional().describe('The base held the work already, so it is now merged'),
    resolving: stringsField('Conflicts left for the worker').optional(),
    regenerated: stringsField('Lockfiles that conflicted, and were made again').optional(),
    warnings: stringsField('What the set-up changed, or why it failed').optional(),
  }),
  run: (context, { missionId: id, resolve }) => rebaseMission(context, id, resolve),
});
