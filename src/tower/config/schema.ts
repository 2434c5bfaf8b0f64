import * as z from 'zod';

const positive = z.int().positive();
const strings = z.array(
  z
    .string()
    .trim()
    .min(1)
    .refine((text) => !text.includes('\0'), 'must not hold a NUL character'),
);
const command = z.union([z.string(), strings]);

const LOCKFILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
  'Cargo.lock',
  'go.sum',
  'poetry.lock',
  'uv.lock',
  'Pipfile.lock',
  'Gemfile.lock',
  'composer.lock',
];

const COMPETING_TOOLS = [
  '*goal*',
  'todo*',
  '*team*',
  'workflow*',
  'ralph*',
  'subagent*',
  '*_agent',
  '*_agents',
  'send_message',
];

/** Every key. The editor's settings, the JSON schema and the reference page are made from this. */
export const configSchema = z.object({
  'review.requireReview': z.boolean().default(false).describe('Merge only after a clean review of the tip.'),
  'review.maxRounds': positive
    .default(5)
    .describe('Reviews that are not clean before a mission waits for a person.'),
  'merge.timeoutMs': positive
    .default(900_000)
    .describe('Deadline for a merge, rebase or commit with its hooks, in milliseconds.'),
  'merge.requireApproval': z
    .boolean()
    .default(false)
    .describe('Merge only what a person approved in the editor.'),
  'checks.commands': strings
    .default([])
    .describe('Shell commands that must pass in the worktree before a merge.'),
  'checks.timeoutMs': positive
    .default(1_800_000)
    .describe('Deadline for all checks, or all set-up commands, in milliseconds.'),
  'checks.batch': z
    .boolean()
    .default(false)
    .describe('When landing several missions, check them together once.'),
  'worktrees.root': z.string().default('').describe('Folder for worktrees. Empty means beside the checkout.'),
  'worktrees.copy': strings
    .default([])
    .describe('Ignored files to copy into each new worktree, as .gitignore patterns.'),
  'worktrees.setup': strings.default([]).describe('Shell commands that prepare each new worktree.'),
  'spawn.runtime': z
    .enum(['dsh', 'acp', 'manual'])
    .default('dsh')
    .describe('What runs workers and reviewers.'),
  'spawn.maxLiveWorkers': positive.default(4).describe('Workers that may run at once.'),
  'spawn.workerModel': z.string().default('').describe("Model for workers. Empty means the agent's default."),
  'spawn.reviewerModel': z
    .string()
    .default('')
    .describe("Model for reviewers. Empty means the agent's default."),
  'spawn.maxWakes': z
    .int()
    .nonnegative()
    .default(20)
    .describe('Automatic wake-ups before a mission waits for a person.'),
  'spawn.maxTokens': positive
    .nullable()
    .default(null)
    .describe('Tokens that a mission may use before it waits for a person.'),
  'scope.shared': strings
    .default(LOCKFILES.map((name) => `**/${name}`))
    .describe('Files that every build may change.'),
  'agents.dsh.command': command.default('').describe('Command that starts DSH. Empty means the one on PATH.'),
  'agents.acp.command': command
    .default('')
    .describe('Command that starts an Agent Client Protocol agent, or the name of a preset.'),
  'send.maxPerMinute': positive.default(120).describe('Messages that one sender may send in a minute.'),
  'mode.allowAgentControl': z
    .boolean()
    .default(true)
    .describe('Let a DSH conversation enter and leave Tower mode by itself.'),
  'mode.workspaceLock': z
    .boolean()
    .default(false)
    .describe('Allow only one DSH conversation in Tower mode per repository.'),
  'mode.denyTools': strings
    .default(COMPETING_TOOLS)
    .describe('DSH tools that are refused in Tower mode. A * matches any text.'),
  'dev.hotReload': z
    .boolean()
    .default(false)
    .describe('Let the agent in Tower mode reload the plugin, its prompt and its configuration.'),
});

export type Config = z.output<typeof configSchema>;
export type ConfigKey = keyof Config;
export const CONFIG_KEYS: readonly ConfigKey[] = configSchema.keyof().options;
