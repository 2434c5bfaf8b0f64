import { operation } from '../calls/operation';
import { missionId } from '../calls/parameters';
import { checkMission } from '../checks/checks';
import { THE_TOWER } from '../model/callers';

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
