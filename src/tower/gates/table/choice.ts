import { firstFew, phrase } from '../../../platform/phrase';
import { step } from '../../../platform/remedy';
import { awaitsChoice } from '../../rules/attempts';
import { BEFORE_LEAVING, type Gate } from '../gate';

/** The gate that lets only one of several attempts land. */
export const CHOICE_GATES = {
  'not-chosen': {
    meaning: 'The mission is one of several attempts, and has not been chosen.',
    title: phrase('Waits for your choice'),
    passed: phrase('Chosen among the attempts'),
    guards: BEFORE_LEAVING,
    applies: ({ attempts, siblings }) => (attempts ?? siblings) !== undefined,
    showsDetail: true,
    judge: ({ mission, rivals, landedSibling }) =>
      awaitsChoice(mission) && {
        detail: landedSibling
          ? phrase('Another attempt at the same work, {0}, has landed.', landedSibling)
          : rivals.length > 0
            ? phrase('It competes with {0}, and only the chosen attempt lands.', firstFew(rivals))
            : phrase('It is the last open attempt, and lands once it is chosen.'),
        remedy: [
          step('Compare the attempts.', 'compare', { missionIds: [mission.id] }),
          step('If this is the one to land, choose it.', 'choose', { missionId: mission.id }),
        ],
      },
  },
} satisfies Record<string, Gate>;
