import { firstFew, firstLine, joinTexts, phrase, type Text } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { STATUS_NAMES } from '../model/status-names';
import { activateStep, byWorker, spawnStep } from '../model/steps';
import type { RecordFacts } from './facts';
import type { Objection } from './gate';

/** Why a mission is not completed, and what gets it going. */
export function whyUnfinished({ mission, worker, manualWorker }: RecordFacts): Objection {
  const { id: missionId, status, scopeRequest } = mission;
  const state = phrase('{0} is {1}.', missionId, STATUS_NAMES[status]);
  const because = (reason: Text, ...remedy: Step[]): Objection => ({
    detail: joinTexts([state, reason], ' '),
    remedy,
  });
  const finish = byWorker(
    manualWorker,
    step('Finish the work, and complete the mission.', 'complete', { missionId }),
  );

  if (status === 'planned') return { detail: state, remedy: [spawnStep(missionId)] };
  if (status !== 'active') return { detail: state, remedy: [activateStep(missionId)] };
  if (scopeRequest) {
    return because(
      phrase('Its worker asks for a wider scope: {0}.', firstFew(scopeRequest)),
      step('Grant the request.', 'mission', { missionId, grantScope: true }),
      step('If the mission must do without, decline it.', 'mission', { missionId, grantScope: false }),
    );
  }
  if (!worker) return because(phrase('It has no worker.'), spawnStep(missionId), finish);
  const { name, attention = '' } = worker;
  switch (worker.state) {
    case 'manual':
      return because(phrase('It is done by hand.'), finish);
    case 'interrupted':
      return because(
        attention
          ? phrase('{0} stopped: {1}', name, firstLine(attention))
          : phrase('{0} was interrupted.', name),
        step(phrase('Resume {0}.', name), 'adopt', { missionId, resume: true }),
      );
    case 'idle':
      return because(
        phrase('{0} stopped before finishing.', name),
        step('Send it a message.', 'send', { to: name, subject: 'Go on', body: '' }),
      );
    default:
      return { detail: state, remedy: [finish] };
  }
}
