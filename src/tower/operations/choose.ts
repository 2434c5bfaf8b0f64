import { phrase, type Phrase } from '../../platform/phrase';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { missionId } from '../calls/parameters';
import { THE_TOWER } from '../model/callers';
import type { Mission } from '../model/records';
import { presentMission } from '../queries/presentation';
import { missionResult, stringsField } from '../queries/results';
import { update } from '../runtime/context';
import { chooseAttempt } from '../store/attempt-changes';
import { landedSiblingOf } from '../store/attempts';
import type { Ledger } from '../store/ledger';
import { dependantsOf } from '../store/relations';
import { usingReserve } from '../store/reserve';

export const choose = operation({
  description: 'Pick the attempt that may land. Abandons the others, undoably, and moves their dependants.',
  next: ['land'],
  roles: THE_TOWER,
  writes: true,
  needsNoTrust: true,
  idempotent: true,
  input: { missionId },
  output: success({
    mission: missionResult.describe('The chosen attempt'),
    abandoned: stringsField('The other attempts. Undo brings each back'),
    dependants: stringsField('The open missions that now build on the chosen one'),
    warnings: stringsField('What is left to do about the others'),
  }),
  run: (context, { missionId: id }) =>
    usingReserve(context, () =>
      update(context, (ledger) => {
        const mission = ledger.mission(id);
        const rivals = chooseAttempt(ledger, mission);
        return {
          ok: true as const,
          mission: presentMission(mission, ledger),
          abandoned: rivals.map((rival) => rival.id),
          dependants: dependantsOf(ledger, mission).map((dependant) => dependant.id),
          warnings: warningsFor(ledger, mission, rivals),
        };
      }),
    ),
});

function warningsFor(ledger: Ledger, mission: Mission, rivals: readonly Mission[]): Phrase[] {
  const landed = landedSiblingOf(ledger, mission);
  return [
    ...(landed
      ? [phrase('{0} has landed already. If {1} is to replace it, undo {0} first.', landed.id, mission.id)]
      : []),
    ...rivals.flatMap(({ id, pullRequest }) =>
      pullRequest?.state === 'open'
        ? phrase('Pull request #{0} of {1} is still open. Close it on the forge.', pullRequest.number, id)
        : [],
    ),
  ];
}
