import { operation } from '../calls/operation';
import { missionId } from '../calls/parameters';
import { undoMission } from '../landing/undo';
import { THE_TOWER } from '../model/callers';
import { presentMission } from '../queries/presentation';

export const undo = operation({
  description:
    'Bring a merged or abandoned mission back as a new, active one. A merged one is reverted on the base.',
  roles: THE_TOWER,
  writes: true,
  long: 'single',
  input: { missionId },
  async run(context, { missionId: id }) {
    const result = await undoMission(context, id);
    return result.ok ? { ...result, mission: presentMission(result.mission) } : result;
  },
});
