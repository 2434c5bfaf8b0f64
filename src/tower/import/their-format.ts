import * as z from 'zod';
import { FINDING_STATUSES, FINDING_TYPES, MISSION_STATUSES, SEVERITIES } from '../model/records';

// What the import reads of dsh-tower's files. Other fields are passed over, and null counts as absent.

const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);
const strings = listOf(z.string());
const counter = z
  .int()
  .nonnegative()
  .nullish()
  .transform((value) => value ?? 0);
const commit = z.string().regex(/^[0-9a-f]{4,64}$/, 'must be a commit id');
const missionId = z.string().regex(/^M[1-9]\d{0,8}$/, 'must be a mission id, such as M1');

const LAST_DATE_MS = 8.64e15;
const milliseconds = z.number().min(0).max(LAST_DATE_MS).nullish();
const time = milliseconds.transform((ms) => new Date(ms ?? 0).toISOString());

const worktree = z.object({
  path: z.string().min(1),
  realPath: text,
  branch: z.string().regex(/^[^\s-]\S*$/, 'must be a branch name'),
  baseCommit: commit,
});

const mission = z.object({
  id: missionId,
  title: z.string(),
  kind: z.enum(['build', 'survey', 'artifact']),
  status: z.enum(MISSION_STATUSES),
  scope: strings,
  deps: strings,
  tasks: listOf(z.object({ text: z.string(), status: z.enum(['open', 'done', 'dropped']), note: text })),
  blockers: strings,
  notes: strings,
  context: text,
  owner: text,
  createdAt: time,
  updatedAt: time,
  worktree: worktree.nullish(),
  worktreeRemovedAt: z.number().nullish(),
  completionReport: z.object({ report: text }).nullish(),
  mergedCommit: commit.nullish(),
  artifacts: strings,
  acceptance: z.object({ tip: text }).nullish(),
  readCommit: text,
  result: z.record(z.string(), z.unknown()).nullish(),
});

const review = z.object({
  id: z.string(),
  seq: counter,
  missionId: z.string(),
  round: counter,
  reviewedCommit: commit,
  status: z.string().regex(/^(clean|p[12]-\d+items)$/, 'must be clean, p1-<N>items or p2-<N>items'),
  mergeVerdict: z.enum(['merge', 'fix-then-merge', 'hold']),
  findings: text,
  reviewer: text,
  at: time,
});

const finding = z.object({
  id: z.string(),
  seq: counter,
  type: z.enum(FINDING_TYPES),
  status: z.enum(FINDING_STATUSES).nullish(),
  severity: z.enum(SEVERITIES).nullish(),
  title: z.string(),
  summary: text,
  details: text,
  suggestedFix: text,
  location: text,
  missionId: text,
  reportedBy: text,
  at: time,
});

const message = z.object({
  id: z.string(),
  seq: counter,
  from: text,
  to: z.string(),
  subject: text,
  body: text,
  readBy: z.array(z.unknown()),
  at: milliseconds,
});

export const theirStateSchema = z.object({
  schemaVersion: z.int(),
  base: text,
  missions: z
    .array(mission)
    .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'two of them have the same id'),
  roster: listOf(z.object({ name: z.string() })),
  reviews: listOf(review),
  findings: listOf(finding),
  messages: listOf(message),
  reviewSeq: counter,
  findingSeq: counter,
  messageSeq: counter,
  mergeIntent: z.object({}).nullish(),
  rebaseIntent: z.object({}).nullish(),
});

export const archiveIndexSchema = z.object({
  archiveVersion: z.literal(1),
  missions: z.array(z.object({ id: missionId })),
});

export const archiveYearSchema = z.object({
  archiveVersion: z.literal(1),
  missions: z.array(z.object({ mission, reviews: listOf(review), findings: listOf(finding) })),
});

export type TheirState = z.output<typeof theirStateSchema>;
export type TheirMission = z.output<typeof mission>;
export type TheirWorktree = z.output<typeof worktree>;
export type TheirReview = z.output<typeof review>;
export type TheirFinding = z.output<typeof finding>;
export type TheirMessage = z.output<typeof message>;
