import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { commitMessage, missionId } from '../calls/parameters';
import { undoMission } from '../landing/undo';
import { THE_TOWER } from '../model/callers';
import type { Mission } from '../model/records';
import { presentMission } from '../queries/presentation';
import { missionResult, stringField, stringsField } from '../queries/results';
import { landedSiblingOf, rivalsOf } from '../store/attempts';
import type { Ledger } from '../store/ledger';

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
    warnings: stringsField(
      'If the mission is an attempt: what must happen before any of the attempts can land',
    ).optional(),
  }),
  async run(context, { missionId: id, message }) {
    const result = await undoMission(context, id, message);
    const ledger = await context.store.read();
    if (!result.ok) return result;
    const warning = choiceAhead(ledger, result.mission);
    return {
      ...result,
      mission: presentMission(result.mission, ledger),
      ...(warning && { warnings: [warning] }),
    };
  },
});

function choiceAhead(ledger: Ledger, mission: Mission): Phrase | undefined {
  const landed = landedSiblingOf(ledger, mission);
  if (landed) {
    return phrase('{0} has landed already. If {1} is to replace it, undo {0} first.', landed.id, mission.id);
  }
  const rivals = rivalsOf(ledger, mission).map(({ id }) => id);
  if (rivals.length === 0) return undefined;
  return phrase(
    '{0} competes with {1} again, so none of them lands until you choose.',
    mission.id,
    firstFew(rivals),
  );
}
