import { firstFew, phrase } from '../../../platform/phrase';
import { step } from '../../../platform/remedy';
import { afterAnotherLanded } from '../../model/steps';
import { awaitsChoice } from '../../rules/attempts';
import { isOpen } from '../../rules/lifecycle';
import { BEFORE_LEAVING, type Gate } from '../gate';

const TRAITS = {
  passed: phrase('Chosen among the attempts'),
  guards: BEFORE_LEAVING,
  applies: ({ attempts, siblings }) => (attempts ?? siblings) !== undefined,
  showsDetail: true,
} satisfies Partial<Gate>;

/** The gates that let only one of several attempts land. */
export const CHOICE_GATES = {
  'not-chosen': {
    ...TRAITS,
    meaning: 'The mission is one of several attempts, and has not been chosen.',
    title: phrase('Waits for your choice'),
    judge: ({ mission, rivals, landedSibling }) =>
      awaitsChoice(mission) &&
      landedSibling === undefined && {
        detail:
          rivals.length > 0
            ? phrase('It competes with {0}, and only the chosen attempt lands.', firstFew(rivals))
            : phrase('It is the last open attempt, and lands once it is chosen.'),
        remedy: [
          step('Compare the attempts.', 'compare', { missionIds: [mission.id] }),
          step('If this is the one to land, choose it.', 'choose', { missionId: mission.id }),
        ],
      },
  },
  'other-attempt-landed': {
    ...TRAITS,
    meaning:
      'Another attempt at the same work is in the base, so this attempt cannot land, and Run Plan does not start it.',
    title: phrase('Another attempt has landed'),
    matters: 'always',
    judge: ({ mission, landedSibling }) =>
      isOpen(mission) &&
      landedSibling !== undefined && {
        detail: phrase(
          '{0} has landed already. If {1} is to replace it, undo {0} first.',
          landedSibling,
          mission.id,
        ),
        remedy: [
          step('Compare the attempts.', 'compare', { missionIds: [mission.id] }),
          ...afterAnotherLanded(landedSibling),
        ],
      },
  },
} satisfies Record<string, Gate>;
