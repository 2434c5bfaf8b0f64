import * as z from 'zod';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { line, missionId, oneOf, text } from '../calls/parameters';
import { AGENT_NAMES, startsAgent } from '../crew/choice';
import { spawnAgent } from '../crew/spawn';
import { THE_TOWER } from '../model/callers';
import { missionResult, stringField, stringsField } from '../queries/results';
import { driftResult } from '../queries/upstreams';

export const spawn = operation({
  description:
    "Start a worker in the mission's own worktree, or a reviewer for a completed mission. A worker reopens a completed mission.",
  next: ['wait'],
  roles: THE_TOWER,
  writes: true,
  openWorld: true,
  long: 'single',
  input: {
    missionId,
    role: oneOf(['worker', 'reviewer']).default('worker').describe('Whom to start'),
    runtime: oneOf(['dsh', 'acp', 'manual'])
      .optional()
      .describe('manual starts nothing, and returns a briefing and token'),
    name: z
      .string()
      .regex(
        /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,47}$/u,
        'must be up to 48 letters, digits, dots, dashes or underscores',
      )
      .optional()
      .describe('Its roster name'),
    agent: oneOf(AGENT_NAMES).optional().describe("Default: the mission's, else the settings'"),
    model: line.optional().describe('Model to use'),
    instructions: text.optional().describe('Added to its briefing'),
    takeover: z.boolean().optional().describe('Replace the current agent'),
    early: z.boolean().optional().describe('Start before its dependencies have merged'),
  },
  output: successOrRefusal({
    name: stringField('Its roster name'),
    missionId: stringField('Its mission'),
    worktree: missionResult.shape.worktree
      .unwrap()
      .pick({ path: true, branch: true, port: true })
      .describe('Where it works'),
    reopened: z.literal(true).optional().describe('It was completed, and is active again'),
    warnings: stringsField('What its caller should know, such as what the set-up changed').optional(),
    drift: driftResult.describe('Where its base is behind or ahead of its upstream').optional(),
    briefing: stringField("A manual agent's first prompt").optional(),
    token: stringField("A manual agent's token").optional(),
  }),
  needsHost: (input, config, ledger) =>
    startsAgent(config, input.role, input, ledger.findMission(input.missionId)),
  run: spawnAgent,
});
