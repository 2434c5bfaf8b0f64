import { operation } from '../calls/operation';
import { EVERYONE } from '../model/callers';
import { presentAgent } from '../queries/presentation';

export const roster = operation({
  description: 'List the agents: name, role, mission, state, last activity and tokens used.',
  roles: EVERYONE,
  writes: false,
  input: {},
  async run({ store }) {
    return { ok: true as const, roster: (await store.read()).state.roster.map(presentAgent) };
  },
});
