import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { commitMessage, missionId } from '../calls/parameters';
import { undoMission } from '../landing/undo';
import { THE_TOWER } from '../model/callers';
import { presentMission } from '../queries/presentation';
import { missionResult, stringField } from '../queries/results';

export const undo = operation({
  description:
    'Bring a merged or abandoned mission back as a new, active one. A merged one is reverted on the base.',
  roles: THE_TOWER,
  writes: true,
  long: 'single',
  input: { missionId, message: commitMessage.optional().describe("The revert's message") },
  output: successOrRefusal({
    mission: missionResult.describe('The new mission'),
    revertCommit: stringField('The commit that took the work out of the base').optional(),
  }),
  async run(context, { missionId: id, message }) {
    const result = await undoMission(context, id, message);
    const ledger = await context.store.read();
    return result.ok ? { ...result, mission: presentMission(result.mission, ledger) } : result;
  },
});
