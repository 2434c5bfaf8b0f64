import { CodedError } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import type { Mission } from '../model/records';
import { afterAnotherLanded } from '../model/steps';
import { type Crew, crewOfAttempt } from '../rules/attempts';
import { assertNoIntent, assertOpen, isOpen, newMission, nextToStart } from '../rules/lifecycle';
import { attemptsAt, followAttempts, joinAttempts, landedSiblingOf, rivalsOf } from './attempts';
import type { Ledger } from './ledger';
import { takePlace } from './relations';
import { close } from './transitions';

/** Lets this attempt land, and returns the others, which it has abandoned. */
export function chooseAttempt(ledger: Ledger, mission: Mission): Mission[] {
  const { id } = mission;
  if (!mission.attempts) {
    throw new CodedError(
      'invalid-transition',
      `${id} is the only attempt at its work, so it lands without being chosen.`,
    );
  }
  assertOpen(mission);
  const landed = landedSiblingOf(ledger, mission);
  if (landed) {
    throw new CodedError('invalid-transition', `This work has landed already, as ${landed.id}.`, {
      steps: afterAnotherLanded(landed.id),
    });
  }
  const rivals = rivalsOf(ledger, mission);
  rivals.forEach(assertNoIntent);
  for (const rival of rivals) {
    ledger.log(rival, `${id} was chosen in its place`);
    close(ledger, rival, 'abandoned');
  }
  if (!mission.chosen) ledger.log(mission, 'chosen');
  mission.chosen = true;
  followAttempts(ledger);
  return rivals;
}

/** Plans the same work again. The new attempt gets none of the notes, commits or closed tasks of the older one. */
export function addAttempt(ledger: Ledger, source: Mission, crew: Crew): Mission {
  const current = latestOf(ledger, source);
  const landed = current.status === 'merged' ? current : landedSiblingOf(ledger, current);
  if (landed) {
    throw new CodedError('invalid-transition', `This work has landed already, as ${landed.id}.`, {
      steps: [nextToStart(landed)],
    });
  }
  attemptsAt(ledger, current).forEach(assertNoIntent);
  assertRoomForAttempt(ledger, current);

  const tasks = current.tasks.map(({ text }) => ({ text, status: 'open' as const }));
  const draft = {
    ...structuredClone(current),
    ...crewOfAttempt(source, crew),
    tasks,
    origin: firstOf(ledger, source).origin,
  };
  const added = { ...newMission(ledger.nextId('mission'), draft, ledger.now), orderDeps: draft.orderDeps };
  ledger.state.missions.push(added);
  ledger.log(added, `planned as another attempt at ${current.id}`);
  joinAttempts(ledger, added, current);
  takePlace(ledger, added);
  return added;
}

/** The mission that holds this one's work now, after any undo. */
function latestOf(ledger: Ledger, mission: Mission): Mission {
  return mission.undoneBy ? latestOf(ledger, ledger.mission(mission.undoneBy)) : mission;
}

/** The mission as it was planned. One that Undo opened begins with work that a new attempt must not get. */
function firstOf(ledger: Ledger, mission: Mission): Mission {
  return mission.undoes ? firstOf(ledger, ledger.mission(mission.undoes)) : mission;
}

function assertRoomForAttempt(ledger: Ledger, mission: Mission): void {
  if (attemptsAt(ledger, mission).filter(isOpen).length < LIMITS.attempts) return;
  throw new CodedError(
    'invalid-argument',
    `${mission.id} is at the limit of ${LIMITS.attempts} open attempts. Abandon one, or choose among them.`,
  );
}
