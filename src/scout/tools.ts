import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import { CodedError, type ErrorCode, toolErrorText } from '../platform/errors';
import type { McpTraits } from '../platform/mcp-traits';
import { idSchema } from './actions';
import type { ScoutDispatcher } from './dispatcher';
import { describeIssues } from './issues';
import type { Action, ScoutState } from './wire';

const RECENT_CARDS = 20;
const nothing = z.strictObject({});

interface Tool {
  name: string;
  title: string;
  description: string;
  input: z.ZodObject;
  /** Without one, it only reads. */
  action?: Action['action'];
  /** `spends` launches probes, `ends` cancels some, and the rest can be called again to no further effect. */
  effect?: 'spends' | 'ends';
}

/** Every tool answers with the abridged state. Its other fields are in `ScoutState`. */
const STATE_OUTLINE: McpTraits['outputSchema'] = {
  type: 'object',
  properties: { running: { type: 'boolean' }, attempts: { type: 'array' } },
  required: ['running', 'attempts'],
};

/** An agent runs Scout within the user's settings. It cannot raise a limit, let a Keep go, or delete. */
const TOOLS: Tool[] = [
  {
    name: 'scout_state',
    title: 'State',
    description:
      'Shows the Scout run, its catches and its latest probes. A verdict is a heuristic of writing style.',
    input: nothing,
  },
  {
    name: 'scout_start',
    title: 'Start',
    description:
      "Starts a run with the user's settings. Each probe spends the user's tokens, up to their cap.",
    input: nothing,
    action: 'start',
    effect: 'spends',
  },
  {
    name: 'scout_pause',
    title: 'Pause',
    description: 'Stops launching probes. Those not yet judged run on to a verdict.',
    input: nothing,
    action: 'pause',
  },
  {
    name: 'scout_resume',
    title: 'Resume',
    description: 'Continues a paused run.',
    input: nothing,
    action: 'resume',
    effect: 'spends',
  },
  {
    name: 'scout_force_stop',
    title: 'Force Stop',
    description: 'Ends the run and cancels every live probe. Kept conversations stay on disk.',
    input: nothing,
    action: 'force-stop',
    effect: 'ends',
  },
  {
    name: 'scout_keep',
    title: 'Keep',
    description: 'Protects a probe from being discarded or deleted.',
    input: z.strictObject({ id: idSchema.describe("The probe's id, from scout_state.") }),
    action: 'protect',
  },
];

export function describeTools(): (ToolDescription & McpTraits)[] {
  return TOOLS.map(({ name, title, description, input, action, effect }) => ({
    name,
    description,
    inputSchema: { ...z.toJSONSchema(input), type: 'object' },
    annotations: {
      title: `Scout: ${title}`,
      readOnlyHint: action === undefined,
      // A run discards the probes that it rejects, and deletes them where the user's settings say so.
      destructiveHint: effect !== undefined,
      idempotentHint: effect !== 'spends',
      openWorldHint: effect === 'spends',
    },
    outputSchema: STATE_OUTLINE,
  }));
}

export async function callTool(scout: ScoutDispatcher, name: string, args: unknown): Promise<ToolResult> {
  const refuse = (code: ErrorCode, message: string): ToolResult => ({
    text: toolErrorText(new CodedError(code, message)),
    isError: true,
  });
  if (scout.tools().length === 0) {
    return refuse(
      'not-authorized',
      'Agents may not use Scout. The user can turn on scout.allowAgentControl.',
    );
  }
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (!tool) return refuse('invalid-argument', `Scout has no tool named ${name}.`);
  const input = tool.input.safeParse(args ?? {});
  if (!input.success) return refuse('invalid-argument', describeIssues(input.error));
  const reply = tool.action ? await scout.dispatch({ ...input.data, action: tool.action }) : scout.state();
  if ('error' in reply) return refuse(reply.code, reply.error);
  return { text: JSON.stringify(abridge(reply)), isError: false };
}

/** The whole state of a long run is more than a model can take in. */
function abridge({ catalog, histogram, attempts, comparison, ...run }: ScoutState): object {
  const recent = attempts.slice(-RECENT_CARDS);
  const catches = attempts.filter((attempt) => attempt.protected).slice(-RECENT_CARDS);
  const { spread, probes, ...conclusions } = comparison ?? {};
  return {
    ...run,
    comparison: comparison && conclusions,
    attempts: attempts.filter((card) => recent.includes(card) || catches.includes(card)),
  };
}
