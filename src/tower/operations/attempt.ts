import * as z from 'zod';
import type { Unworded } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line, missionId, oneOf } from '../calls/parameters';
import { AGENT_NAMES } from '../crew/choice';
import { forecast, forecastResult } from '../crew/forecast';
import { PEOPLE } from '../model/callers';
import { presentMission } from '../queries/presentation';
import { missionResult } from '../queries/results';
import { updateWithinLimit } from '../runtime/state-size';
import { addAttempt } from '../store/attempt-changes';
import type { Ledger } from '../store/ledger';

const output = success({
  dryRun: z.boolean().describe('Nothing was stored'),
  mission: missionResult.describe('The new attempt'),
  forecast: forecastResult.optional(),
});

export const attempt = operation({
  description: "Plan one more attempt at a mission's work, from the start and at full cost.",
  next: ['spawn'],
  // An agent asks for attempts in a plan, and every tool that it is shown costs tokens.
  roles: PEOPLE,
  writes: true,
  needsNoTrust: true,
  input: {
    missionId,
    agent: oneOf(AGENT_NAMES).optional().describe("Default: that mission's"),
    model: line.optional().describe("That agent's model"),
    dryRun: z.boolean().optional().describe('Store nothing'),
  },
  output,
  async run(context, { missionId: id, dryRun = false, ...crew }) {
    const add = (ledger: Ledger): Unworded<z.infer<typeof output>> => {
      const added = addAttempt(ledger, ledger.mission(id), crew);
      const cost = forecast(ledger, context.config, [added]);
      return { ok: true, dryRun, mission: presentMission(added, ledger), ...(cost && { forecast: cost }) };
    };
    return dryRun ? add((await context.store.read()).copy()) : updateWithinLimit(context, add);
  },
});
