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
    warnings: stringsField(
      'Says if the chosen attempt is not completed, or an abandoned one is still on the remote',
    ),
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
          warnings: warningsFor(mission, rivals),
        };
      }),
    ),
});

function warningsFor({ id, status }: Mission, rivals: readonly Mission[]): Phrase[] {
  const isUnfinished = status !== 'completed' && rivals.length > 0;
  return [
    ...(isUnfinished ? [phrase('{0} is not completed yet.', id)] : []),
    ...rivals.flatMap(leftOnRemote),
  ];
}

function leftOnRemote({ id, pullRequest, pushed }: Mission): Phrase[] {
  if (pullRequest?.state === 'open') {
    return [phrase('Pull request #{0} of {1} is still open. Close it on the forge.', pullRequest.number, id)];
  }
  return pushed && !pullRequest
    ? [phrase('The branch of {0} is still on {1}, where someone could merge it.', id, pushed.remote)]
    : [];
}
