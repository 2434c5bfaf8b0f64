import { operation } from '../calls/operation';
import { missionIds } from '../calls/parameters';
import type { Config } from '../config/schema';
import { type MissionCrew, startsAgent } from '../crew/choice';
import { noHost } from '../crew/hosting';
import { THE_TOWER } from '../model/callers';
import { inDependencyOrder } from '../rules/dependencies';
import { isOpen } from '../rules/lifecycle';
import { PlanRun } from '../scheduler/run-plan';
import { landingOutput, presentLanding } from './land';

export const run = operation({
  description:
    'Run the plan: spawn each mission when its dependencies have merged, review if required, and land. Ends when only a person can help.',
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: { missionIds: missionIds.optional().describe('Default: all open') },
  output: landingOutput,
  needsHost: ({ missionIds: ids }, config, ledger) =>
    startsAgents(config, ledger?.openMissions.filter(({ id }) => ids?.includes(id) ?? true) ?? []),
  async run(context, input) {
    const ledger = await context.store.read();
    const missions = input.missionIds?.map((id) => ledger.mission(id)) ?? ledger.openMissions;
    if (!context.crew && startsAgents(context.config, missions.filter(isOpen))) throw noHost();
    return presentLanding(
      await new PlanRun(
        context,
        inDependencyOrder(missions).map(({ id }) => id),
      ).run(),
    );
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
