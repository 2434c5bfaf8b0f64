import * as z from 'zod';
import { operation } from '../calls/operation';
import { missionIds } from '../calls/parameters';
import type { Config } from '../config/schema';
import { type MissionCrew, startsAgent } from '../crew/choice';
import { noHost } from '../crew/hosting';
import { PEOPLE, THE_TOWER } from '../model/callers';
import { assertForgeIsSetUp } from '../pull-requests/connect';
import { stringsField } from '../queries/results';
import { inDependencyOrder } from '../rules/dependencies';
import { isOpen } from '../rules/lifecycle';
import { PlanRun } from '../scheduler/run-plan';
import { landingOutput, presentLanding } from './land';

export const run = operation({
  description:
    'Run the plan: spawn each mission when its dependencies have merged, review if required, and land. Ends when only a person can help.',
  roles: THE_TOWER,
  writes: true,
  openWorld: true,
  long: 'shared',
  restricted: { waitForScope: PEOPLE },
  input: {
    missionIds: missionIds.optional().describe('Default: all open'),
    waitForScope: z
      .boolean()
      .optional()
      .describe('People only. Wait for the answer to a scope request, and go on'),
  },
  output: landingOutput.extend({
    warnings: stringsField('Warnings from starting the agents, without repeats').optional(),
  }),
  needsHost: ({ missionIds: ids }, config, ledger) =>
    startsAgents(
      config,
      ledger.openMissions.filter(({ id }) => ids?.includes(id) ?? true),
    ),
  async run(context, input) {
    const ledger = await context.store.read();
    const missions = input.missionIds?.map((id) => ledger.mission(id)) ?? ledger.openMissions;
    if (!context.crew && startsAgents(context.config, missions.filter(isOpen))) throw noHost();
    await assertForgeIsSetUp(context, ledger, missions);
    const ids = inDependencyOrder(missions).map(({ id }) => id);
    const { warnings, ...landing } = await new PlanRun(
      context,
      ids,
      input.missionIds !== undefined,
      input.waitForScope,
    ).run();
    return { ...presentLanding(landing), ...(warnings.length > 0 && { warnings }) };
  },
});

/** Without missions, the settings decide. */
function startsAgents(config: Config, missions: readonly MissionCrew[]): boolean {
  return (missions.length > 0 ? missions : [{}]).some(
    (mission) =>
      startsAgent(config, 'worker', {}, mission) ||
      (config['review.requireReview'] && startsAgent(config, 'reviewer', {}, mission)),
  );
}
