import { join } from 'node:path';
import * as z from 'zod';
import { type AcpPreset, filesIn, type Run } from './preset';

/** These would take it out of its worktree or its mode, or have it spend later without being asked. */
const NEVER = ['EnterWorktree', 'ExitWorktree', 'EnterPlanMode', 'ScheduleWakeup', 'CronCreate'];
/** A subagent's use is in none of its reports, and one may make a worktree in the checkout. */
const DELEGATING = ['Agent', 'Task', 'Workflow'];
const EDITING = ['Edit', 'Write', 'NotebookEdit'];
const SHELLS = ['Bash', 'PowerShell', 'Monitor'];

const SETTINGS = [
  ...['settings.json', 'settings.local.json', 'CLAUDE.md', '.claude.json', 'local'],
  ...['hooks/', 'plugins/', 'commands/', 'agents/', 'skills/', 'rules/'],
];

/** It also calls a command completed that runs on in the background, or whose failure it finds harmless, as grep's. */
const plainSuccess = z.object({
  claudeCode: z.object({
    toolResponse: z.object({
      interrupted: z.literal(false),
      backgroundTaskId: z.never().optional(),
      returnCodeInterpretation: z.never().optional(),
    }),
  }),
});
const modelMeta = z.object({ '_claude/model': z.string() });

/** The adapter passes on those of Claude Code's own messages that it is asked for. */
const RETRY = { type: 'system', subtype: 'api_retry' };
const retryNotification = z.object({
  message: z.object({
    subtype: z.literal(RETRY.subtype),
    error_status: z.number().nullish(),
    error: z.string().catch(''),
  }),
});

export const claude: AcpPreset = {
  id: 'claude',
  name: 'Claude Code',
  command: ['claude-agent-acp'],
  package: '@agentclientprotocol/claude-agent-acp',
  signIn: 'claude auth login',
  tested: '0.117.1',
  reportsCost: true,
  countsDroppedRequests: true,
  storesTotalsAtClose: true,
  projectSettings: ['.claude', '.mcp.json'],

  setUp(run) {
    // A model's full name, unlike the label of an alias, is best given at the start. A later switch costs a request.
    const model = run.model?.includes(' ') ? undefined : run.model;
    return {
      // Otherwise Tower's tools are hidden until the model searches for them.
      defaults: { ENABLE_TOOL_SEARCH: 'false' },
      ...(model && { env: { ANTHROPIC_MODEL: model }, hasModel: true }),
      // It starts in `auto`, where a judge of its own answers in Tower's place.
      modes: ['default'],
      sessionMeta: { claudeCode: { options: { ...optionsFor(run), model }, emitRawSDKMessages: [RETRY] } },
    };
  },

  ownFiles: (env, home) => filesIn(env.CLAUDE_CONFIG_DIR ?? join(home, '.claude'), SETTINGS),

  // It gives these no kind.
  identify({ name }) {
    if (name === 'Skill') return { kind: 'think' };
    return SHELLS.includes(name ?? '') ? { kind: 'execute' } : undefined;
  },

  exitCodeOf({ name, status, _meta }, output) {
    if (!SHELLS.includes(name ?? '')) return undefined;
    if (status !== 'failed') return plainSuccess.safeParse(_meta).success ? 0 : undefined;
    const code = /^Exit code (\d+)/.exec(output)?.[1];
    return code === undefined ? undefined : Number(code);
  },

  modelIn: (meta) => modelMeta.safeParse(meta).data?.['_claude/model'],

  retryIn(notification) {
    const failure = retryNotification.safeParse(notification).data?.message;
    if (!failure) return undefined;
    return failure.error_status ? `HTTP ${failure.error_status} ${failure.error}` : 'The connection failed.';
  },

  // The end of a background command wakes it. Each run of work closes with its cost.
  endsOwnTurn: (update) => update.sessionUpdate === 'usage_update' && Boolean(update.cost),
};

function optionsFor({ access, isConfined, maxCost }: Run): object {
  // A rule in the user's or the branch's settings can allow a tool without asking, so a reader does not get it.
  const withheld = access === 'write' ? [] : [...EDITING, ...(isConfined ? [] : SHELLS)];
  return {
    disallowedTools: [...NEVER, ...DELEGATING, ...withheld],
    settings: {
      ...(isConfined && { sandbox: { enabled: false } }),
      ...(access !== 'write' && { disableAllHooks: true }),
    },
    // It reports cost only when a turn ends, so within one it must stop itself.
    maxBudgetUsd: maxCost,
  };
}
