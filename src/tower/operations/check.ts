import { THE_TOWER } from '../callers';
import { checkMission } from '../landing/checks';
import { operation } from '../operation';
import { missionId } from '../parameters';

export const check = operation({
  description:
    "Run the repository's configured checks on the mission's last commit. A tree that passed is not checked again.",
  roles: [...THE_TOWER, 'worker'],
  writes: true,
  long: 'shared',
  perishable: true,
  ownMissionOnly: true,
  input: { missionId },
  run: (context, { missionId: id }) => checkMission(context, id),
});
