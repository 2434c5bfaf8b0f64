import { join } from 'node:path';
import * as z from 'zod';
import type { AcpPreset } from './preset';

const SETTINGS = [
  ...['settings.json', 'trustedFolders.json', 'trusted_hooks.json', '.env', 'GEMINI.md'],
  ...['extensions/', 'policies/', 'commands/', 'agents/', 'skills/', 'hooks/'],
];

const mcpMeta = z.object({
  'gemini-cli': z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

export const gemini: AcpPreset = {
  id: 'gemini',
  name: 'Gemini CLI',
  command: ['gemini', '--acp'],
  package: '@google/gemini-cli',
  signIn: 'gemini',
  tested: '0.72.0',
  sendsOneSizePerRequest: true,
  projectSettings: ['.gemini'],

  setUp: ({ isConfined }) => ({
    // It would start a second time, only to have a larger heap.
    defaults: { GEMINI_CLI_NO_RELAUNCH: 'true' },
    // In a folder that it does not trust, as any new worktree is, it silently drops Tower's tools.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', ...(isConfined && { GEMINI_SANDBOX: 'false' }) },
    mode: 'default',
  }),

  ownFiles(env, home) {
    const folder = join(env.GEMINI_CLI_HOME ?? home, '.gemini');
    return { state: [folder], settings: SETTINGS.map((name) => join(folder, name)) };
  },

  // It sends no name and no input. The name is the start of the id, and a command is the title.
  identify({ toolCallId, title, kind, locations, _meta }) {
    const mcp = mcpMeta.safeParse(_meta).data?.['gemini-cli'].mcp;
    if (mcp) return { server: mcp.server_name, name: mcp.tool_name, input: { call: title } };
    const path = locations?.[0]?.path;
    const input = kind === 'execute' ? { command: title } : path ? { path } : { call: title };
    return { name: /^(\w+?)__/.exec(toolCallId)?.[1], input };
  },
};
