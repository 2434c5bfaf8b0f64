import { join } from 'node:path';
import * as z from 'zod';
import { type AcpPreset, filesIn, objectIn } from './preset';

const SETTINGS = [
  'config.toml',
  'hooks.json',
  '.env',
  'AGENTS.md',
  'packages',
  'rules/',
  'prompts/',
  'plugins/',
];

const mcpInput = z.object({ server: z.string(), tool: z.string(), arguments: z.unknown() });

const failureMeta = z.object({
  codex: z.object({ threadStatus: z.object({ type: z.literal('systemError') }) }),
});

const retryError = z.object({
  willRetry: z.literal(true),
  message: z.string(),
  additionalDetails: z.string().nullish(),
});
const retryUpdate = z.object({ _meta: z.object({ codex: z.object({ error: retryError }) }) });

export const codex: AcpPreset = {
  id: 'codex',
  name: 'Codex',
  command: ['codex-acp'],
  package: '@agentclientprotocol/codex-acp',
  signIn: 'codex login',
  tested: '2.13.0',
  keyMethod: { id: 'api-key', variables: ['CODEX_API_KEY', 'OPENAI_API_KEY'] },
  sendsOneSizePerRequest: true,
  projectSettings: ['.codex'],

  setUp({ access, isConfined, env }) {
    // The second name in each pair is that of the adapter's earlier releases.
    const ownSandbox = access === 'write' ? ['workspace-write', 'auto'] : ['read-only'];
    return {
      env: { CODEX_CONFIG: JSON.stringify(withoutSubagents(objectIn(env.CODEX_CONFIG))) },
      modes: isConfined ? ['agent-full-access', 'full-access'] : ownSandbox,
    };
  },

  failsTurn: ({ _meta }) => failureMeta.safeParse(_meta).success,

  retryIn(message) {
    const error = retryUpdate.safeParse(message).data?._meta.codex.error;
    return error?.additionalDetails ?? error?.message;
  },

  ownFiles: (env, home) => filesIn(env.CODEX_HOME ?? join(home, '.codex'), SETTINGS),

  // It gives an MCP call the kind of a shell command.
  identify({ _meta, rawInput }) {
    const call = _meta?.is_mcp_tool_call === true ? mcpInput.safeParse(rawInput).data : undefined;
    return call && { server: call.server, name: call.tool, input: call.arguments };
  },
};

/** A subagent would work on after the turn, and neither its calls nor its use are reported. */
function withoutSubagents(config: Record<string, unknown>): object {
  return {
    ...config,
    features: { ...objectIn(config.features), multi_agent: false, multi_agent_v2: false },
    agents: { ...objectIn(config.agents), enabled: false },
  };
}
