import * as z from 'zod';
import { operation } from '../calls/operation';
import { line, missionId, oneOf, text } from '../calls/parameters';
import { spawnAgent } from '../crew/spawn';
import { THE_TOWER } from '../model/callers';

export const spawn = operation({
  description:
    "Start a worker in the mission's own worktree, or a reviewer for a completed mission. Next: tower_wait.",
  roles: THE_TOWER,
  writes: true,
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
    model: line.optional().describe('Model to use'),
    instructions: text.optional().describe('Added to its briefing'),
    takeover: z.boolean().optional().describe('Replace the present one'),
    early: z.boolean().optional().describe('Start before its dependencies have merged'),
  },
  needsHost: ({ runtime }, config) => (runtime ?? config['spawn.runtime']) !== 'manual',
  run: (context, input) =>
    spawnAgent(context, { ...input, runtime: input.runtime ?? context.config['spawn.runtime'] }),
});
