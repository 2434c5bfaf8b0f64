import { join } from 'node:path';
import * as z from 'zod';
import { writeAtomic } from '../../../platform/files';
import { MCP_SERVER } from '../../runtime';
import { type AcpPreset, filesIn, type Run } from './preset';

const SETTINGS = [
  ...['settings.json', 'trustedFolders.json', 'trusted_hooks.json', '.env', 'GEMINI.md'],
  ...['extensions/', 'policies/', 'commands/', 'agents/', 'skills/', 'hooks/'],
];

/** Plan mode would take away Tower's tools, and a subagent's use is not reported. */
const NEVER = ['enter_plan_mode', 'invoke_agent'];
const EDITING = ['write_file', 'replace'];
/** It asks about these, though they only steer its own work. */
const HARMLESS = ['write_todos', 'activate_skill'];

const quotaMeta = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });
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

  setUp: async (run) => ({
    args: ['--admin-policy', await writePolicy(run)],
    // It would start a second time, only to have a larger heap.
    defaults: { GEMINI_CLI_NO_RELAUNCH: 'true' },
    // In a folder that it does not trust, as any new worktree is, it silently drops Tower's tools.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', ...(run.isConfined && { GEMINI_SANDBOX: 'false' }) },
    modes: ['default'],
  }),

  // Its default is `auto`, and only the end of a turn says which model that was.
  modelIn: (meta) => quotaMeta.safeParse(meta).data?.quota.model_usage.at(-1)?.model,

  ownFiles: (env, home) => filesIn(ownFolder(env, home), SETTINGS),

  // It sends no name and no input. The name is the start of the id, and a command is the title.
  identify({ toolCallId, title, kind, locations, _meta }) {
    const mcp = mcpMeta.safeParse(_meta).data?.['gemini-cli'].mcp;
    if (mcp) return { server: mcp.server_name, name: mcp.tool_name, input: { call: title } };
    const path = locations?.[0]?.path;
    const name = /^(\w+?)__/.exec(toolCallId)?.[1];
    if (name?.startsWith(`mcp_${MCP_SERVER}_tower_`)) return { name, input: argumentsIn(title ?? ''), kind };
    const input = kind === 'execute' ? { command: title } : path ? { path } : { call: title };
    return { name, input, kind: HARMLESS.includes(name ?? '') ? 'think' : kind };
  },

  // It names the status only of a command that failed and printed nothing.
  exitCodeOf({ kind }, output) {
    const code = kind === 'execute' ? /^Command exited with code: (\d+)$/.exec(output)?.[1] : undefined;
    return code === undefined ? undefined : Number(code);
  },
};

/** It tells an MCP call's arguments only in the title, as in `tool(text: a, list: [b, c])`. They are only shown. */
function argumentsIn(title: string): object {
  const listed = /^\w+\((.*)\)$/s.exec(title)?.[1] ?? '';
  const entries = listed.split(/, (?=\w+: )/).flatMap((argument) => {
    const [, name, value = ''] = /^(\w+): (.*)$/s.exec(argument) ?? [];
    return name ? [[name, /^\[(.*)\]$/s.exec(value)?.[1]?.split(', ') ?? value] as const] : [];
  });
  return Object.fromEntries(entries);
}

function ownFolder(env: NodeJS.ProcessEnv, home: string): string {
  return join(env.GEMINI_CLI_HOME ?? home, '.gemini');
}

/** An admin's policy overrules the user's and the branch's settings, which can allow a tool without asking. */
async function writePolicy({ access, isConfined, env, home }: Run): Promise<string> {
  const withheld = access === 'write' ? [] : [...EDITING, ...(isConfined ? [] : ['run_shell_command'])];
  const rule = [
    '[[rule]]',
    `toolName = ${JSON.stringify([...NEVER, ...withheld])}`,
    'decision = "deny"',
    'priority = 999',
    'denyMessage = "Tower does not give this tool to your role. Go on without it."',
  ];
  const file = join(ownFolder(env, home), 'tmp', `tower-${access}${isConfined ? '-sandboxed' : ''}.toml`);
  await writeAtomic(file, rule.join('\n'), { sync: false });
  return file;
}
