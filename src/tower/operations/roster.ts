import * as z from 'zod';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { EVERYONE } from '../model/callers';
import { presentAgent } from '../queries/presentation';
import { agentResult } from '../queries/results';

export const roster = operation({
  description: 'List the agents: name, role, mission, state, last activity and tokens used.',
  roles: EVERYONE,
  writes: false,
  input: {},
  output: success({ roster: z.array(agentResult).describe('The agents of missions that are not archived') }),
  async run({ store }) {
    return { ok: true, roster: (await store.read()).state.roster.map(presentAgent) };
  },
});
