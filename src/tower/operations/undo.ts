import { THE_TOWER } from '../callers';
import { undoMission } from '../landing/undo';
import { operation } from '../operation';
import { missionId } from '../parameters';
import { presentMission } from '../presentation';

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
