import * as z from 'zod';

const targetSchema = z.object({
  checkout: z.string().optional(),
  missionId: z.string().optional(),
  /** A base branch, for a command that acts on one. */
  base: z.string().optional(),
  /** The missions of a group, for its own button. A button in the view's title gets whichever row has the focus. */
  toLand: z.array(z.string()).optional(),
  toRun: z.array(z.string()).optional(),
  /** The missions that a comparison shows, or the two sides of a diff between missions. */
  toCompare: z.array(z.string()).optional(),
  /** The missions whose agents a notification offered to resume. */
  toResume: z.array(z.string()).optional(),
  /** The tip of each mission that a row, a page or an offer showed. A click merges nothing newer. */
  tips: z.record(z.string(), z.string()).optional(),
  /** The same, for the one mission that `missionId` names. */
  commit: z.string().optional(),
  /** The globs that a row, a page or an offer showed as asked for. A click grants no others. */
  scopeRequest: z.array(z.string()).optional(),
  /** The commit message of a landing that is offered again. */
  message: z.string().optional(),
  files: z.array(z.string()).optional(),
  agent: z.string().optional(),
  /** A task's number, from 1. */
  task: z.int().optional(),
  /** The permission request that a row showed. */
  requestId: z.string().optional(),
  /** The name of a check on the forge. */
  check: z.string().optional(),
  findingId: z.string().optional(),
  messageId: z.string().optional(),
});

/** What a command acts on. Every row of the trees is one, and a command asks for what its target leaves out. */
export type Target = z.infer<typeof targetSchema>;

export function targetOf(argument: unknown): Target {
  return targetSchema.safeParse(argument).data ?? {};
}
