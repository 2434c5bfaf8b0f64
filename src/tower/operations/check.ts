import * as z from 'zod';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { missionId } from '../calls/parameters';
import { checkMission } from '../checks/checks';
import { THE_TOWER } from '../model/callers';
import { stringField, stringsField } from '../queries/results';

export const check = operation({
  description:
    "Run the repository's configured checks on a clean copy of the mission's last commit. What passed on this tree is not run again.",
  roles: [...THE_TOWER, 'worker'],
  writes: true,
  additive: true,
  idempotent: true,
  long: 'shared',
  perishable: true,
  ownMissionOnly: true,
  input: { missionId },
  output: successOrRefusal({
    passed: z.literal(true).describe('Always true. A failed check gives `ok: false`, with `blockers`'),
    tree: stringField('The tree that was checked'),
    cached: z.boolean().describe('It had passed before, so nothing ran'),
    flaky: stringsField('Checks that passed only on a retry').optional(),
    commands: stringsField('The configured checks'),
    log: stringField('The file with their output'),
  }),
  run: (context, { missionId: id }) => checkMission(context, id),
});
