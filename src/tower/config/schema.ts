import * as z from 'zod';
import { AGENT_IDS } from '../../agents/runtime';
import { FORGE_KINDS } from '../../forges/forge';
import { usesOnly } from '../model/templates';
import { LOCKFILES, MANIFESTS } from './project-files';

const positive = z.int().positive();
const text = z
  .string()
  .trim()
  .refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const filledText = text.min(1);
const strings = z.array(filledText);
const command = z.union([z.string(), strings]);
const agent = z.enum(['', ...AGENT_IDS, 'custom']).default('');
const folders = z.array(
  filledText.refine(
    (path) => !/^\$|^~[^\\/]|\*/.test(path),
    'must be a folder: no variable or glob, and only ~ for your home',
  ),
);
const allowance = filledText.regex(
  /^(command|read|write|tool):/,
  'must start with command:, read:, write: or tool:',
);
const sandboxMode = z.enum(['off', 'auto', 'required']);

function template(...names: string[]): z.ZodString {
  const known = names.map((name) => `{${name}}`).join(', ');
  return text.refine((value) => usesOnly(value, names), `may use only ${known}`);
}

/** What `git check-ref-format` refuses in a branch's name. */
const NOT_IN_A_BRANCH = /^$|^[-/.]|[/.]$|[\s~^:?*[\\\p{Cc}]|\.\.|\/[/.]|@\{|\.lock(\/|$)/u;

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
  'review.requireReview': z
    .boolean()
    .default(false)
    .describe('Merge a mission only after a clean review of its last commit.'),
  'review.maxRounds': positive
    .default(5)
    .describe('How many reviews may find problems before a mission waits for a person.'),
  'merge.timeoutMs': positive
    .default(900_000)
    .describe('Deadline for a merge, rebase or commit with its hooks, in milliseconds.'),
  'merge.requireApproval': z.boolean().default(false).describe('Merge only what a person approved.'),
  'merge.requireCheckout': z
    .boolean()
    .default(true)
    .describe(
      'Merge only while your checkout is on the base. If off, missions land whichever branch you have checked out.',
    ),
  'merge.via': z
    .enum(['local', 'pull-request'])
    .default('local')
    .describe('Whether landing merges a mission in this clone, or opens a pull request for it.'),
  'merge.strategy': z
    .enum(['merge', 'squash', 'rebase'])
    .default('merge')
    .describe('How a mission enters the base: by a merge commit, as one commit, or commit by commit.'),
  'merge.message': template('id', 'title', 'branch', 'base', 'report')
    .default('')
    .describe(
      'Message of a merge or squash. Tower fills in {id}, {title}, {branch}, {base} and {report}. If empty, Tower writes one.',
    ),
  'merge.regenerate': z
    .record(filledText, filledText)
    .default({})
    .describe(
      'For each glob, the command that regenerates a matching file, such as a lockfile, after a conflict.',
    ),
  'merge.allowCaseCollisions': z
    .boolean()
    .default(false)
    .describe('Let a merge add a name that differs from another only in case.'),
  'forge.kind': z
    .enum(['', ...FORGE_KINDS])
    .default('')
    .describe(
      "What hosts the pull requests. Forgejo counts as gitea. If empty, Tower works it out from the remote's address.",
    ),
  'forge.url': text
    .refine(
      (value) => value === '' || (/^https?:\/\//.test(value) && URL.canParse(value)),
      'must be a web address',
    )
    .default('')
    .describe("The forge's web address. Tower sends your token there. If empty, it is the remote's host."),
  'forge.requestsPerMinute': z
    .int()
    .min(3)
    .max(6000)
    .default(10)
    .describe('Requests that the host may make while it waits for news of open pull requests.'),
  'branch.template': template('id', 'slug')
    .refine((value) => !NOT_IN_A_BRANCH.test(value), 'must give a name that git accepts for a branch')
    .default('tower/{id}-{slug}')
    .describe("Name of a mission's branch. Tower fills in {id}, and {slug} from the title."),
  'checks.commands': strings
    .default([])
    .describe('Shell commands that must pass on a clean copy of the commit before a merge.'),
  'checks.timeoutMs': positive
    .default(1_800_000)
    .describe('Deadline for all checks, or all set-up commands, in milliseconds.'),
  'checks.batch': z
    .boolean()
    .default(false)
    .describe('When landing several missions, check them together, and bisect a failure.'),
  'checks.parallel': positive.max(64).default(2).describe('Commits that may be checked at once.'),
  'checks.retries': z
    .int()
    .nonnegative()
    .max(10)
    .default(0)
    .describe('How many times a failed check is run again. A check that then passes is reported as flaky.'),
  'worktrees.root': z.string().default('').describe('Folder for worktrees. Empty means beside the checkout.'),
  'worktrees.copy': strings
    .default([])
    .describe('Ignored files to copy into each new worktree, as .gitignore patterns.'),
  'worktrees.setup': strings.default([]).describe('Shell commands that prepare each new worktree.'),
  'worktrees.spares': z
    .int()
    .nonnegative()
    .max(16)
    .default(0)
    .describe(
      'How many worktrees to check out and set up in the background, so that the next missions start at once.',
    ),
  'worktrees.inputs': strings
    .default([...LOCKFILES, ...MANIFESTS])
    .describe('Files whose change makes the set-up run again, as .gitignore patterns.'),
  'worktrees.keep': strings
    .default([])
    .describe('Caches that stay in a check worktree between checks, as .gitignore patterns.'),
  'worktrees.run': text
    .default('')
    .describe(
      "Shell command that runs a mission's work, such as a dev server. Its port is in TOWER_PORT and PORT.",
    ),
  'worktrees.teardown': strings.default([]).describe('Shell commands that run before a worktree is removed.'),
  'worktrees.ports': positive
    .max(100)
    .default(1)
    .describe('How many consecutive ports each worktree gets, starting at TOWER_PORT.'),
  'spawn.runtime': z
    .enum(['dsh', 'acp', 'manual'])
    .default('dsh')
    .describe('What runs workers and reviewers where no agent is named.'),
  'spawn.workerAgent': agent.describe('Agent for workers. Empty means what spawn.runtime says.'),
  'spawn.reviewerAgent': agent.describe("Agent for reviewers. Empty means the workers' agent."),
  'spawn.plannerAgent': agent.describe("Agent for planners. Empty means the workers' agent."),
  'spawn.maxLiveWorkers': positive.default(4).describe('Workers that may run at once.'),
  'spawn.workerModel': z.string().default('').describe("Model for workers. Empty means the agent's default."),
  'spawn.reviewerModel': z
    .string()
    .default('')
    .describe("Model for reviewers. Empty means the agent's default."),
  'spawn.plannerModel': z
    .string()
    .default('')
    .describe("Model for planners. Empty means the workers' model, if their agent is the same."),
  'spawn.maxWakes': z
    .int()
    .nonnegative()
    .default(20)
    .describe('How many times agents may be woken automatically before their mission waits for a person.'),
  'spawn.maxTokens': positive
    .nullable()
    .default(null)
    .describe('Tokens that a mission may use before it waits for a person.'),
  'spawn.maxCost': z
    .number()
    .positive()
    .nullable()
    .default(null)
    .describe(
      'US dollars that a mission may cost before it waits for a person, where its agents report cost.',
    ),
  'spawn.maxTurnMs': positive
    .max(2 ** 31 - 1)
    .nullable()
    .default(null)
    .describe("Milliseconds that an agent's turn may last before its mission waits for a person."),
  'sandbox.agents': sandboxMode
    .default('auto')
    .describe(
      'Run agents in the sandbox. Where it cannot start, auto asks before each command, and required refuses.',
    ),
  'sandbox.commands': sandboxMode
    .default('off')
    .describe(
      'Run checks and set-up in the sandbox. Where it cannot start, auto asks you once, and required refuses.',
    ),
  'sandbox.runUnconfined': z
    .boolean()
    .default(false)
    .describe(
      'With sandbox.commands on auto, run checks and set-up without the sandbox where it cannot start.',
    ),
  'sandbox.writable': folders.default([]).describe('More folders that may be written from the sandbox.'),
  'sandbox.readable': folders
    .default([])
    .describe('Credential folders, such as ~/.aws, that the sandbox does not hide.'),
  'sandbox.unixSockets': z
    .boolean()
    .default(false)
    .describe(
      'Allow Unix sockets in the sandbox, as tsx and some test tools need. Well-known ones that lead out of it are hidden.',
    ),
  'permissions.allow': z
    .array(allowance)
    .default([])
    .describe('Requests that workers are granted without asking. "Always for this repository" adds to it.'),
  'permissions.alsoAllow': z
    .array(allowance)
    .default([])
    .describe(
      'More allowed requests. "Always" adds to this list if your team has committed permissions.allow.',
    ),
  'scope.shared': strings
    .default(LOCKFILES.map((name) => `**/${name}`))
    .describe('Files that any mission but a survey may change, even outside its scope.'),
  'agents.dsh.command': command
    .default('')
    .describe(
      'Command that starts DSH. If empty, Tower uses the dsh on PATH, or else the copy that Set Up DSH installed.',
    ),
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

export type Values = z.output<typeof configSchema>;
export type ConfigKey = keyof Values;

export interface UntrustedSetting {
  key: string;
  value: unknown;
  /** This release does not know the key. To trust it is to go on without it. */
  isUnknown?: boolean;
}

export interface Untrusted {
  settings: UntrustedSetting[];
  /** Where they were read, if not at the tip of the base. */
  commit?: string;
}

/** The values in force. Committed ones that wait for a person's trust are kept apart, so that none can be run. */
export type Config = Values & { untrusted?: Untrusted };

export const CONFIG_KEYS: readonly ConfigKey[] = configSchema.keyof().options;

/** These say where a token goes. A mission can commit a workspace's settings, so of the editor's only the user's count. */
export const USER_ONLY_KEYS: readonly string[] = ['forge.kind', 'forge.url'] satisfies ConfigKey[];

/** The settings that say what a program in the sandbox may do, in a form that can be compared. */
export function sandboxLimits(config: Config): string {
  return JSON.stringify([
    config['sandbox.writable'],
    config['sandbox.readable'],
    config['sandbox.unixSockets'],
  ]);
}
