import type { OpenRequest } from '../../agents/dsh/protocol';
import type { Context } from '../dsh';
import { reviseAssembly, WRITING_TOOLS } from '../releases';
import { service } from '../services';
import { refusalOf } from './sandbox';

const READING = ['read', 'glob', 'grep'];

/** No list has a tool that delegates, because a subagent would inherit none of these limits. */
const BUILT_IN_TOOLS = { none: [], read: READING, write: [...READING, ...WRITING_TOOLS] };

/** Leaves an agent only the tools of its access level, and those that its caller gave it. */
export function confineTools(agentContext: Context, request: OpenRequest): void {
  const { access, tools: given } = request;
  const tools = service(agentContext, 'tools');
  const builtIn = BUILT_IN_TOOLS[access].filter((name) => tools.get(name));
  const allowed = new Set([...builtIn, ...given.map(({ name }) => name)]);
  tools.restrict({ allow: builtIn });
  // The restriction covers global tools only. These two also cover what other plugins add to each agent.
  tools.guard(({ name }) =>
    allowed.has(name) ? undefined : `${name} is not available in this conversation.`,
  );
  tools.guard((call) => (builtIn.includes(call.name) ? refusalOf(call, request) : undefined));
  agentContext.on('system-prompt/assemble', async (_draft, _target, next) =>
    reviseAssembly(await next(), { keeps: (name) => allowed.has(name) }),
  );
}
