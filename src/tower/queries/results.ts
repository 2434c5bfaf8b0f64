import * as z from 'zod';
import { CHECK_STATES, REVIEW_STATES } from '../../forges/forge';
import { NEEDS } from '../../platform/errors';
import { type BlockerCode, BLOCKERS } from '../gates/table/index';
import {
  BLOCK_SOURCES,
  FINDING_STATUSES,
  FINDING_TYPES,
  MISSION_STATUSES,
  SEVERITIES,
  SUBJECT_KINDS,
} from '../model/records';

// The shapes that callers get. They are declared apart from the stored records, so that storing a new field
// does not publish it. Programs rely on these: add to them, and never remove or change a field.

export const stringField = (meaning: string): z.ZodString => z.string().describe(meaning);
export const stringsField = (meaning: string): z.ZodArray<z.ZodString> =>
  z.array(z.string()).describe(meaning);

export const actionResult = z
  .object({
    operation: stringField('The operation to call'),
    arguments: z
      .record(z.string(), z.unknown())
      .describe('Its arguments. If it takes a report, the caller adds that'),
    as: stringField('The manual worker in whose name a person makes the call').optional(),
  })
  .meta({ title: 'Action' });

export const remedyFields = {
  remedy: stringField('What to do, worded for the caller'),
  actions: z.array(actionResult).describe('The remedy as calls that the caller is allowed to make'),
};

export const blockerResult = z
  .object({
    code: z
      .enum(Object.keys(BLOCKERS) as BlockerCode[])
      .meta({ title: 'Blocker code', description: 'Why it is refused' }),
    detail: stringField('What is wrong'),
    ...remedyFields,
    files: stringsField('The files concerned. Of a long list, the first few').optional(),
    moreFiles: z.int().describe('How many `files` leaves out').optional(),
    needs: z.enum(NEEDS).describe('What an agent lacked in order to start').optional(),
  })
  .meta({ title: 'Blocker' });

export const blockersResult = z.array(blockerResult).describe('Every reason for a refusal');

export const conflictResult = z
  .object({
    with: stringField("A mission's id, or the base branch"),
    files: stringsField('The files that would conflict'),
  })
  .meta({ title: 'Conflict' });

export const pullRequestResult = z
  .object({
    number: z.int().describe('Its number on the forge'),
    url: stringField('Its page'),
    state: z.enum(['open', 'closed', 'merged']).describe('As Tower last saw it'),
    head: stringField('The commit that it proposes'),
    checks: z
      .array(
        z.object({
          name: stringField('Its name'),
          state: z.enum(CHECK_STATES).describe('Its latest result'),
          commit: stringField('The commit checked'),
          url: stringField('Its page').optional(),
        }),
      )
      .describe("The forge's checks"),
    reviews: z
      .array(
        z.object({
          author: stringField('Their name on the forge'),
          state: z.enum(REVIEW_STATES).describe('Their verdict'),
          commit: stringField('The commit reviewed'),
          canWrite: z.boolean().describe('They have write access, so their comments reach the worker'),
        }),
      )
      .describe("Each reviewer's latest verdict"),
  })
  .meta({ title: 'PullRequest' });

export const missionStatus = z.enum(MISSION_STATUSES).describe('Its status');

export const missionResult = z
  .object({
    id: stringField('Such as M1'),
    title: stringField('What will be different afterwards'),
    kind: z.enum(['build', 'survey']).describe('A survey only investigates'),
    base: stringField('The branch that it lands on'),
    scope: stringsField('Globs that it may change'),
    tasks: z
      .array(
        z.object({
          text: stringField('The step'),
          status: z.enum(['open', 'done', 'dropped']).describe('Its status'),
        }),
      )
      .describe('Its steps'),
    deps: stringsField('Missions that must merge first'),
    awaited: stringsField('Those of `deps` that it still waits for. Absent without `deps`').optional(),
    orderDeps: stringsField(
      'Those of `deps` that Tower added because scopes overlap. They order merges, and delay no start',
    ),
    context: stringField('Background for its worker'),
    agent: stringField('The agent that is to work on it').optional(),
    model: stringField("That agent's model").optional(),
    reviewerAgent: stringField('The agent that is to review it').optional(),
    reviewerModel: stringField("That agent's model").optional(),
    status: missionStatus,
    owner: stringField("Its worker's name").nullable(),
    blockers: stringsField('Why it is blocked'),
    blockersSetBy: z
      .array(z.enum(BLOCK_SOURCES))
      .describe('Who set each of `blockers`. `person` includes agents'),
    notes: stringsField('Notes, oldest first'),
    worktree: z
      .object({
        path: stringField('Its folder'),
        branch: stringField('Its branch'),
        baseCommit: stringField('Where the branch left the base'),
        gitName: stringField("Its name among git's worktrees"),
        port: z.int().describe('Its `TOWER_PORT`'),
        ports: z.int().describe('How many consecutive ports it has, starting at `port`').optional(),
        setup: z.enum(['pending', 'failed', 'done']).describe('How its set-up went'),
      })
      .describe('Where the work is done')
      .nullable(),
    report: stringField("Its worker's report").nullable(),
    mergedCommit: stringField('The commit that merged it').nullable(),
    createdAt: stringField('ISO time'),
    updatedAt: stringField('ISO time'),
    scopeRequest: stringsField('Globs that its worker asks for').optional(),
    limitReached: z.boolean().describe('It waits for a person to lift a limit').optional(),
    resolving: stringsField('Files whose conflicts its worker must resolve').optional(),
    sentBack: z
      .object({ reason: stringField('Why'), commit: stringField('Its last commit at that time') })
      .describe('It went back to its worker, and has not been completed since')
      .optional(),
    pushed: z
      .object({
        remote: stringField('The remote'),
        commit: stringField('The commit pushed'),
        branch: stringField('Its name there').optional(),
      })
      .describe('Its last push')
      .optional(),
    pullRequest: pullRequestResult.describe('Its pull request').optional(),
    siblings: stringsField('The other attempts at the same work, open or closed').optional(),
    rivals: stringsField('Those of `siblings` that are open').optional(),
    chosen: z.boolean().describe('It is the attempt that may land. Absent without `siblings`').optional(),
    workMs: z.int().describe('How long its agents have run, or a person has had it active').optional(),
    undoes: stringField('The mission whose work it brings back').optional(),
    undoneBy: stringField('The mission that brought its work back').optional(),
    busy: stringField('The git operation that is under way on it').optional(),
  })
  .meta({ title: 'Mission' });

export const spendingResult = z
  .object({
    tokens: z.int().describe('Tokens used'),
    estimated: z.boolean().describe('`tokens` and `cost` include an estimate'),
    cost: z.number().describe('US dollars, where an agent reports cost').optional(),
    costIsPartial: z.boolean().describe('`cost` leaves out agents that report none').optional(),
    presets: stringsField('The agents, such as claude'),
    models: stringsField('The models in use, where they are known'),
  })
  .meta({ title: 'Spending', description: 'What was spent' });

export const requestResult = z
  .object({
    id: stringField('Its id, which no other request gets'),
    agent: stringField('Who asks'),
    missionId: stringField("That agent's mission"),
    title: stringField("The agent's heading for it"),
    detail: stringField("The rest of the agent's words"),
    subject: z
      .object({
        kind: z.enum(SUBJECT_KINDS).describe('What would be done'),
        value: stringField('The command, path or tool'),
      })
      .describe('What exactly is asked for, where the agent says so')
      .optional(),
    entry: stringField(
      'What `always` would add to `permissions.allow`. Without it, that answer is refused',
    ).optional(),
    at: stringField('ISO time'),
  })
  .meta({ title: 'Request' });

export const waitingRequestsResult = z
  .array(
    z.object({
      id: stringField('Its id'),
      agent: stringField('Who asks'),
      summary: stringField('The start of what is asked for'),
    }),
  )
  .describe('Permission requests that wait for a person')
  .optional();

export const agentResult = z
  .object({
    name: stringField('Its roster name'),
    role: z.enum(['worker', 'reviewer']).describe('Its role'),
    missionId: stringField('Its mission'),
    runtime: z.enum(['dsh', 'acp', 'manual']).describe('What runs it'),
    state: z
      .enum(['starting', 'running', 'idle', 'interrupted', 'manual', 'retired'])
      .describe('What it is doing'),
    agent: stringField('Its preset, such as claude').optional(),
    model: stringField('Its model, if one was named').optional(),
    modelInUse: stringField('The model that it says it uses').optional(),
    sandboxed: z.boolean().describe('It runs in a sandbox').optional(),
    conversationId: stringField('Its conversation in the runtime').optional(),
    reviewing: stringField('The commit that a reviewer was given').optional(),
    stoppedByPerson: z.boolean().describe('Only a person can wake it').optional(),
    stoppedWithHost: z.boolean().describe('It was interrupted because its host ended').optional(),
    attention: stringField('Why a person should look').optional(),
    requests: waitingRequestsResult,
    step: stringField('Its current tool call').optional(),
    lastWords: stringField('The end of what it said in its last turn').optional(),
    lastActivity: stringField('ISO time'),
    tokensUsed: z.int().describe('Tokens so far'),
    tokensEstimated: z.int().describe('How many of those are estimates').optional(),
    cost: z
      .number()
      .describe('US dollars so far, where it reports cost. An estimate while any tokens are')
      .optional(),
  })
  .meta({ title: 'Agent' });

export const reviewResult = z
  .object({
    id: stringField('Such as R1'),
    missionId: stringField('The mission reviewed'),
    reviewer: stringField('Its author'),
    byPerson: z.boolean().describe('A person gave it'),
    commit: stringField('The commit reviewed'),
    status: z.enum(['clean', 'p1', 'p2']).describe('What was found'),
    merge: z.enum(['merge', 'fix-then-merge', 'hold']).describe('What should happen'),
    findings: z
      .array(
        z.object({
          text: stringField('What is wrong'),
          file: stringField('Where').optional(),
          line: z.int().describe('Line number').optional(),
        }),
      )
      .describe('What must change'),
    at: stringField('ISO time'),
  })
  .meta({ title: 'Review' });

export const findingResult = z
  .object({
    id: stringField('Such as F1'),
    type: z.enum(FINDING_TYPES).describe('Its kind'),
    status: z.enum(FINDING_STATUSES).describe('Its status'),
    title: stringField('One line'),
    summary: stringField('What is wrong or could be better'),
    details: stringField('Evidence').optional(),
    severity: z.enum(SEVERITIES).describe('How much it matters').optional(),
    location: stringField('A path, or path:line').optional(),
    suggestedFix: stringField('What would fix it').optional(),
    missionId: stringField('The related mission').optional(),
    plannedAs: stringField('The mission whose merge fixes it').nullable().optional(),
    author: stringField('Who recorded it'),
    notes: stringsField('Notes, oldest first'),
    at: stringField('ISO time'),
  })
  .meta({ title: 'Finding' });

export const messageResult = z
  .object({
    id: stringField('Such as N1'),
    from: stringField('Its sender'),
    to: stringField('Its recipient'),
    subject: stringField('One line'),
    body: stringField('The message'),
    at: stringField('ISO time'),
    read: z.boolean().describe('It had been read before'),
    missionId: stringField('The mission that Tower wrote about').optional(),
    commit: stringField('The commit that it hands to a reviewer').optional(),
    settled: z.boolean().describe('The mission has moved on, so the message needs no action').optional(),
  })
  .meta({ title: 'Message' });

export type BlockerView = z.infer<typeof blockerResult>;
export type MissionView = z.infer<typeof missionResult>;
export type PullRequestView = z.infer<typeof pullRequestResult>;
export type SpendingView = z.infer<typeof spendingResult>;
export type RequestView = z.infer<typeof requestResult>;
export type AgentView = z.infer<typeof agentResult>;
