import { join } from 'node:path';
import * as z from 'zod';
import type { AcpPreset } from './preset';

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

  setUp({ access, isConfined }) {
    const ownSandbox = access === 'write' ? 'workspace-write' : 'read-only';
    return { mode: isConfined ? 'agent-full-access' : ownSandbox };
  },

  ownFiles(env, home) {
    const folder = env.CODEX_HOME ?? join(home, '.codex');
    return { state: [folder], settings: SETTINGS.map((name) => join(folder, name)) };
  },

  // It gives an MCP call the kind of a shell command.
  identify({ _meta, rawInput }) {
    const call = _meta?.is_mcp_tool_call === true ? mcpInput.safeParse(rawInput).data : undefined;
    return call && { server: call.server, name: call.tool, input: call.arguments };
  },
};
