import * as z from 'zod';
import { TOOL_KINDS } from '../../agents/runtime';

const editSchema = z.object({
  path: z.string(),
  /** Lines that start with `+`, `-` or a space. Any other line stands for lines that are left out. */
  diff: z.string(),
  added: z.number(),
  removed: z.number(),
});

/** A line of a transcript's file. The first releases stored only the fields up to `retry`. */
export const entrySchema = z.object({
  at: z.string(),
  kind: z.enum(['prompt', 'reasoning', 'text', 'tool-call', 'tool-result', 'notice']),
  text: z.string(),
  tool: z.string().optional(),
  isError: z.boolean().optional(),
  /** On the notice of a retry. What it drops is on disk by then, so the reader marks that. */
  retry: z.object({ reason: z.string(), droppedChars: z.number().optional() }).optional(),
  /** Ties a result to its call. A call is stored again where its input has changed. */
  callId: z.string().optional(),
  /** A kind from a later release must not cost the whole line. */
  toolKind: z.enum(TOOL_KINDS).optional().catch(undefined),
  path: z.string().optional(),
  /** The worktree at the time, which the mission forgets when it is removed. */
  cwd: z.string().optional(),
  exitCode: z.number().optional(),
  /** On a call, what it asks for. On a result, what was changed. */
  edits: z.array(editSchema).optional(),
});

export type Edit = z.infer<typeof editSchema>;
export type TranscriptEntry = z.infer<typeof entrySchema> & { isDropped?: boolean };
