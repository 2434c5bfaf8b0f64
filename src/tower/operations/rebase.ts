import * as z from 'zod';
import { operation } from '../calls/operation';
import { missionId } from '../calls/parameters';
import { rebaseMission } from '../landing/rebase';
import { THE_TOWER } from '../model/callers';

export const rebase = operation({
  description:
    "Bring a mission's branch up to date with the base. A conflict changes nothing and blocks the mission.",
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: { missionId, resolve: z.boolean().optional().describe('Hand a conflict to the worker to resolve') },
  run: (context, { missionId: id, resolve }) => rebaseMission(context, id, resolve),
});
