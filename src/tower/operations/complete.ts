import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { filledText, missionId } from '../calls/parameters';
import { refuse } from '../gates/blockers';
import { completionBlockers, inspectWork, markCompleted } from '../gates/completion';
import { type Caller, isPerson, PEOPLE } from '../model/callers';
import type { Mission } from '../model/records';
import { activateStep, spawnStep } from '../model/steps';
import { presentMission } from '../queries/presentation';
import { missionResult } from '../queries/results';
import { assertOpen } from '../rules/lifecycle';
import { update } from '../runtime/context';
import { updateWithinLimit } from '../runtime/state-size';
import type { Ledger } from '../store/ledger';
import { notifyTower } from '../store/mail';

export const complete = operation({
  description:
    'Finish your mission. Needs every task closed, all work committed and no unread message. Then end your turn.',
  roles: [...PEOPLE, 'worker'],
  writes: true,
  needsNoTrust: true,
  additive: true,
  ownMissionOnly: true,
  input: { missionId, report: filledText.describe('What changed, how you verified it, what you left') },
  output: successOrRefusal({ mission: missionResult.describe('The mission as it is now') }),
  async run(context, { missionId: id, report }) {
    const before = await context.store.read();
    // The first report is stored at any size, since the mission has to land for the state to shrink.
    const isRenewal = completable(before, id, context.caller).status === 'completed';
    const work = await inspectWork(context, before, id);
    const save = isRenewal ? updateWithinLimit : update;
    return save(context, (ledger) => {
      const mission = completable(ledger, id, context.caller);
      const blockers = completionBlockers(ledger, mission, work, context.caller);
      if (blockers.length > 0) return refuse(...blockers);
      mission.report = report;
      markCompleted(ledger, mission, work, context.caller);
      if (!isPerson(context.caller)) notifyTower(ledger, mission, `${id} is completed`, report, 'completion');
      return { ok: true, mission: presentMission(mission, ledger) };
    });
  },
});

function completable(ledger: Ledger, id: string, caller: Caller): Mission {
  const mission = ledger.mission(id);
  const worker = ledger.agentFor(id, 'worker');
  assertOpen(mission);
  if (isPerson(caller) && worker && worker.runtime !== 'manual') {
    throw new CodedError('not-authorized', `Only ${worker.name} can complete ${id}.`, {
      steps: [
        step('To finish it yourself, take its place.', 'spawn', {
          missionId: id,
          runtime: 'manual',
          takeover: true,
        }),
      ],
    });
  }
  // Completing again renews the report. With blockers, the refusal names them.
  const isBlocked = mission.status === 'blocked' && mission.blockers.length > 0;
  if (mission.status === 'active' || mission.status === 'completed' || isBlocked) return mission;
  const next = mission.status === 'planned' ? spawnStep(id) : activateStep(id);
  throw new CodedError('invalid-transition', `${id} is ${mission.status}.`, { steps: [next] });
}
