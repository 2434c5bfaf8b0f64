import * as z from 'zod';
import { step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { anyMissionId } from '../calls/parameters';
import { briefing } from '../crew/briefing';
import { noHost } from '../crew/hosting';
import { isUnfinished } from '../crew/turns';
import { isPerson, THE_TOWER } from '../model/callers';
import { stringsField } from '../queries/results';
import { update } from '../runtime/context';
import { stateOf } from '../store/ledger';
import { notifyAgent, wakeBy } from '../store/mail';
import { retire } from '../store/transitions';

const RESUME =
  'You were interrupted. Look at the worktree to see how far you got, then go on with your mission.';

export const adopt = operation({
  description:
    'After a restart or crash: retire the interrupted agents, or with resume continue their conversations.',
  roles: THE_TOWER,
  writes: true,
  openWorld: true,
  input: {
    resume: z.boolean().optional().describe('Resume them instead of retiring them'),
    missionId: anyMissionId.optional().describe("Only this mission's agents"),
  },
  output: success({
    resumed: stringsField('Agents that were resumed'),
    retired: stringsField('Agents that were retired'),
  }),
  needsHost: ({ resume }) => resume ?? false,
  async run(context, { resume, missionId }) {
    const { caller } = context;
    return update(context, (ledger) => {
      const agents =
        missionId === undefined ? ledger.state.roster : ledger.agentsOf(ledger.mission(missionId).id);
      const result = { ok: true as const, resumed: [] as string[], retired: [] as string[] };
      for (const agent of agents.filter((each) => stateOf(each) === 'interrupted')) {
        const mission = ledger.mission(agent.missionId);
        if (!resume) {
          retire(ledger, agent);
          result.retired.push(agent.name);
        } else if (!context.crew) {
          throw noHost(step('`tower run` hosts by itself, and resumes the interrupted agents.'));
        } else if (
          mission.worktree &&
          isUnfinished(ledger, agent, mission) &&
          (isPerson(caller) || !agent.stoppedByPerson)
        ) {
          // One that was stopped before its first reply has never seen its briefing. An ACP agent is reminded anyway.
          const body =
            agent.tokensUsed > 0 || agent.runtime === 'acp'
              ? RESUME
              : `${RESUME}\n\n${briefing(ledger, mission, mission.worktree, agent)}`;
          notifyAgent(ledger, mission, agent.role, { subject: 'Resume', body, wake: wakeBy(caller) });
          result.resumed.push(agent.name);
        }
      }
      return result;
    });
  },
});
