import { operation } from '../calls/operation';
import { missionIds } from '../calls/parameters';
import { noHost } from '../crew/hosting';
import { THE_TOWER } from '../model/callers';
import { inDependencyOrder } from '../rules/dependencies';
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
  needsHost: (_, config) => config['spawn.runtime'] !== 'manual',
  async run(context, input) {
    const ledger = await context.store.read();
    const missions = input.missionIds?.map((id) => ledger.mission(id)) ?? ledger.openMissions;
    if (!context.crew && context.config['spawn.runtime'] !== 'manual') throw noHost();
    return presentLanding(
      await new PlanRun(
        context,
        inDependencyOrder(missions).map(({ id }) => id),
      ).run(),
    );
  },
});
