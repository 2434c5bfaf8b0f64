import * as z from 'zod';
import { pullRequest } from './pull-request';
import { count, dollars, strings, textSchema } from './values';

export const MISSION_STATUSES = [
  'planned',
  'active',
  'blocked',
  'paused',
  'completed',
  'merged',
  'abandoned',
] as const;
export type MissionStatus = (typeof MISSION_STATUSES)[number];

export const BLOCK_SOURCES = ['tower', 'limit', 'person'] as const;

/** Why a mission is blocked. `person` stands for any caller, an agent included. */
const blockReason = z.object({
  setBy: z.enum(BLOCK_SOURCES),
  text: textSchema,
  /** Tower removes it once the branch has caught up with the base. */
  endsWithRebase: z.boolean().optional(),
});

const worktree = z.object({
  path: z.string(),
  branch: z.string(),
  /** The recorded start: neither this commit nor its ancestors are the mission's work. */
  baseCommit: z.string(),
  /** Its folder under `<git-common-dir>/worktrees`, recorded because an agent can rewrite the `.git` file. */
  gitName: z.string(),
  port: count,
  /** How many ports it has, from `port` up. One where absent. */
  ports: count.optional(),
  setup: z.enum(['pending', 'failed', 'done']),
  /** Tells the repository that made it from a copy of that repository. */
  madeBy: z.string().optional(),
  /** What the set-up ran on: its commands and inputs. */
  setupKey: z.string().optional(),
});

/** The work that a mission put into the base: the change from one commit's tree to another's. */
const landed = z.object({ before: z.string(), after: z.string() });

/** Work that a new worktree begins with. */
const savedFiles = z.object({
  commit: z.string(),
  /** The tree to lay over that commit as uncommitted changes. */
  files: z.string().optional(),
  /** The files of that tree to write byte for byte, without git's filters. */
  unfiltered: strings.optional(),
});

const origin = savedFiles.extend({
  /** Where that work left its base. */
  start: z.string().optional(),
  /** The same for each submodule that was checked out. `prefix` is its folder, with a trailing slash. */
  submodules: z.array(savedFiles.extend({ prefix: z.string() })).optional(),
});

/** Recorded before git is touched, so that a crash can be finished or undone. */
const intent = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('create'), path: z.string(), branch: z.string(), start: z.string() }),
  z.object({ kind: z.literal('remove'), savedAt: z.number().optional() }),
  z.object({ kind: z.literal('rebase'), baseTip: z.string(), tip: z.string(), tree: z.string() }),
  // Only earlier releases record this one, for a merge that git makes in the checkout.
  z.object({ kind: z.literal('merge'), baseTip: z.string(), tip: z.string(), tree: z.string() }),
  // The base advances to `target`, which brings in one mission or several.
  z.object({ kind: z.literal('batch'), baseTip: z.string(), target: z.string(), commit: z.string(), landed }),
  z.object({ kind: z.literal('undo'), baseTip: z.string(), target: z.string(), redo: z.string() }),
]);

const mission = z.object({
  id: z.string().regex(/^M\d+$/),
  title: z.string(),
  kind: z.enum(['build', 'survey']),
  /** The branch that it lands on, where that is not the repository's base. */
  base: z.string().optional(),
  scope: strings,
  tasks: z.array(z.object({ text: z.string(), status: z.enum(['open', 'done', 'dropped']) })),
  deps: strings,
  /** Those of `deps` that were added for overlapping scopes. They order merges and do not delay a spawn. */
  orderDeps: strings,
  context: z.string(),
  status: z.enum(MISSION_STATUSES),
  owner: z.string().nullable(),
  blockers: z.array(blockReason),
  notes: strings,
  worktree: worktree.nullable(),
  report: z.string().nullable(),
  mergedCommit: z.string().nullable(),
  createdAt: z.string(),
  updatedAt: z.string(),
  scopeRequest: strings.optional(),
  /** What counts against the limits. It starts again when a person lifts a limit. */
  spent: z.object({ rounds: count, wakes: count, tokens: count, cost: dollars.optional() }),
  /** Who is to work on it and to review it, where the plan says so. */
  agent: z.string().optional(),
  model: z.string().optional(),
  reviewerAgent: z.string().optional(),
  reviewerModel: z.string().optional(),
  limitReached: z.boolean().optional(),
  /** Conflict-free rebases by Tower, which carry a review from one commit to the next. */
  rebases: z.array(z.object({ from: z.string(), to: z.string() })),
  /** Files in which a worker was asked to resolve conflicts. */
  resolving: strings.optional(),
  /** Why it went back to its worker, and its tip at that time. It lasts until the status changes. */
  sentBack: z.object({ reason: z.string(), commit: z.string() }).optional(),
  /** The last tip at which Tower saw commits of the mission's own. */
  ownTip: z.string().optional(),
  /** `branch` is the name on the remote. Where it is absent, that is the branch's own name. */
  pushed: z.object({ remote: z.string(), commit: z.string(), branch: z.string().optional() }).optional(),
  pullRequest: pullRequest.optional(),
  landed: landed.optional(),
  /** Its work reached the base by another way than Tower's landing. */
  reconciled: z.boolean().optional(),
  rescue: origin.optional(),
  origin: origin.optional(),
  /** Every attempt at the same work, this one included, oldest first. */
  attempts: strings.optional(),
  /** Of those attempts, this is the one that may land. */
  chosen: z.boolean().optional(),
  /** How long it has been worked on, not counting the time since `workingSince`. */
  workMs: count.optional(),
  workingSince: z.string().optional(),
  undoes: z.string().optional(),
  undoneBy: z.string().optional(),
  intent: intent.optional(),
});

export const SUBJECT_KINDS = ['command', 'read', 'write', 'tool'] as const;
const subject = z.object({ kind: z.enum(SUBJECT_KINDS), value: z.string() });

/** A worker's permission request, from its asking until the host has taken the answer. */
const request = z.object({
  id: z.string(),
  title: z.string(),
  detail: z.string(),
  subject: subject.optional(),
  /** What "always" would add to `permissions.allow`. */
  entry: z.string().optional(),
  at: z.string(),
  answer: z.object({ allowed: z.boolean(), reason: z.string().optional() }).optional(),
});

const agent = z.object({
  name: z.string(),
  role: z.enum(['worker', 'reviewer']),
  missionId: z.string(),
  runtime: z.enum(['dsh', 'acp', 'manual']),
  state: z.enum(['starting', 'running', 'idle', 'interrupted', 'manual', 'retired']),
  /** Its preset. Absent for a manual agent, and for a command line that Tower does not know. */
  agent: z.string().optional(),
  /** The model that was asked for. */
  model: z.string().optional(),
  /** The model that the agent says it uses. */
  modelInUse: z.string().optional(),
  /** Whether its last conversation was opened in a sandbox. */
  sandboxed: z.boolean().optional(),
  instructions: z.string().optional(),
  tokenHash: z.string().optional(),
  conversationId: z.string().optional(),
  host: z.object({ pid: z.int().positive(), host: z.string(), started: z.string().optional() }).optional(),
  /** The commit that a reviewer was given. */
  reviewing: z.string().optional(),
  /** The mail that woke an ACP agent, kept until a turn has run to its end. */
  unanswered: z.string().optional(),
  /** Set until the host has stopped the turn. */
  interruptRequested: z.boolean().optional(),
  stoppedByPerson: z.boolean().optional(),
  /** Its turn ended because its host did. */
  stoppedWithHost: z.boolean().optional(),
  /** Why a person should look: its turn ended with the job unfinished. */
  attention: z.string().optional(),
  requests: z.array(request).optional(),
  step: z.string().optional(),
  lastWords: z.string().optional(),
  lastActivity: z.string(),
  tokensUsed: count,
  /** How many of `tokensUsed` are estimates. */
  tokensEstimated: count.optional(),
  /** Where the agent's own count of its conversation goes on from when it is resumed. */
  totals: z.object({ tokens: z.number(), cost: z.number() }).optional(),
  cost: dollars.optional(),
});

const review = z.object({
  id: z.string(),
  missionId: z.string(),
  reviewer: z.string(),
  byPerson: z.boolean(),
  commit: z.string(),
  status: z.enum(['clean', 'p1', 'p2']),
  merge: z.enum(['merge', 'fix-then-merge', 'hold']),
  findings: z.array(z.object({ text: z.string(), file: z.string().optional(), line: count.optional() })),
  at: z.string(),
});

export const FINDING_TYPES = ['bug', 'improve', 'vuln', 'idea'] as const;
export const FINDING_STATUSES = ['open', 'triaged', 'fixed', 'wontfix'] as const;
export const SEVERITIES = ['low', 'medium', 'high', 'critical'] as const;

const finding = z.object({
  id: z.string(),
  type: z.enum(FINDING_TYPES),
  status: z.enum(FINDING_STATUSES),
  title: z.string(),
  summary: z.string(),
  details: z.string().optional(),
  severity: z.enum(SEVERITIES).optional(),
  location: z.string().optional(),
  suggestedFix: z.string().optional(),
  missionId: z.string().optional(),
  /** The mission that is to fix it. Null once someone has overruled that mission's outcome. */
  plannedAs: z.string().nullable().optional(),
  author: z.string(),
  notes: strings,
  at: z.string(),
});

export const messageSchema = z.object({
  id: z.string(),
  from: z.string(),
  to: z.string(),
  subject: z.string(),
  body: z.string(),
  at: z.string(),
  read: z.boolean(),
  /** Set on what Tower itself writes about a mission. */
  missionId: z.string().optional(),
  /** Whose words Tower passes on in it, such as a reviewer's. */
  author: z.string().optional(),
  /** A person wrote it to an agent. */
  byPerson: z.boolean().optional(),
  /** Tower's own words to an agent, about something that the mission itself shows. */
  isNotice: z.boolean().optional(),
  /** What a notice to the tower is about, and whether events have overtaken it. */
  topic: z.string().optional(),
  settled: z.boolean().optional(),
  /** The commit that this message hands to a reviewer. */
  commit: z.string().optional(),
  /** Whether it may start a turn, and whether that counts against `spawn.maxWakes`. */
  wake: z.enum(['automatic', 'asked']).optional(),
  announced: z.boolean().optional(),
});

/** A folder that stayed behind when a worktree was removed. */
const leftover = z.object({
  path: z.string(),
  madeBy: z.string(),
  /** All of it is saved or ignored, and it stayed only because it could not be deleted. */
  mayGo: z.boolean(),
  /** When that was true. A file that was written later is somebody's work. */
  leftAt: z.number().optional(),
  /** It was the spare of this mission, and someone worked in it. It is still where it was. */
  spareOf: z.string().optional(),
});

/** What one agent preset spent with one model on one day. */
const dailySpending = z.object({
  /** The user's local day, such as 2026-03-31. */
  day: z.string(),
  agent: z.string().optional(),
  model: z.string().optional(),
  tokens: count,
  /** How many of those tokens are estimates. */
  estimated: count,
  cost: dollars.optional(),
});

const versionFields = { format: z.string(), oldestWriter: count };

/** The stored schemas only check. They have no defaults or transforms, since the data is kept as it was read. */
export const stateSchema = z.object({
  ...versionFields,
  base: z.string().nullable(),
  missions: z.array(mission),
  roster: z.array(agent),
  reviews: z.array(review),
  findings: z.array(finding),
  messages: z.array(messageSchema),
  sequences: z.object({ mission: count, review: count, finding: count, message: count }),
  archived: z.object({ merged: count, abandoned: count }),
  /** Messages per sender in the minute that began at `since`. */
  sendRates: z.array(z.object({ sender: z.string(), since: z.number(), count })),
  leftovers: z.array(leftover).optional(),
  /** Kept here and not with the missions, so that it includes planners and outlives archiving. */
  spending: z.array(dailySpending).optional(),
});

export const archiveRecordSchema = z.object({
  ...versionFields,
  mission,
  roster: z.array(agent),
  reviews: z.array(review),
});

export const activitySchema = z.object({
  at: z.string(),
  actor: z.string(),
  missionId: z.string().optional(),
  text: z.string(),
});

export type State = z.infer<typeof stateSchema>;
export type Mission = z.infer<typeof mission>;
export type BlockReason = z.infer<typeof blockReason>;
export type MissionRecords = Pick<ArchiveRecord, 'mission' | 'roster' | 'reviews'>;
export type Worktree = z.infer<typeof worktree>;
export type Leftover = z.infer<typeof leftover>;
export type DailySpending = z.infer<typeof dailySpending>;
export type SavedFiles = z.infer<typeof savedFiles>;
export type Origin = z.infer<typeof origin>;
export type Landed = z.infer<typeof landed>;
export type Intent = z.infer<typeof intent>;
export type IntentOf<Kind extends Intent['kind']> = Extract<Intent, { kind: Kind }>;
export type Agent = z.infer<typeof agent>;
export type Subject = z.infer<typeof subject>;
export type StoredRequest = z.infer<typeof request>;
export type Review = z.infer<typeof review>;
export type Finding = z.infer<typeof finding>;
export type Message = z.infer<typeof messageSchema>;
export type ArchiveRecord = z.infer<typeof archiveRecordSchema>;
export type Activity = z.infer<typeof activitySchema>;
