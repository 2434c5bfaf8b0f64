import * as z from 'zod';
import { CHECK_STATES, REVIEW_STATES } from '../../forges/forge';
import { count, phraseSchema, strings, textSchema } from './values';

const step = z.object({
  text: phraseSchema,
  action: z.object({ operation: z.string(), arguments: z.record(z.string(), z.unknown()) }).optional(),
});

/** What the host ran into, kept for whoever looks later. One that `passes` needs no person. */
const trouble = z.object({ detail: textSchema, steps: z.array(step), passes: z.boolean() });

/** A mission's pull request, as the forge last showed it. */
export const pullRequest = z.object({
  number: count,
  url: z.string(),
  state: z.enum(['open', 'closed', 'merged']),
  head: z.string(),
  revision: z.string(),
  mergedCommit: z.string().optional(),
  /** The last work that passed the gates: where it leaves the remote's base, and the tree that was checked. */
  cleared: z.object({ fork: z.string(), tip: z.string(), tree: z.string() }),
  /** A hash of the description that Tower wrote, which tells whether someone has edited it. */
  described: z.string().optional(),
  checks: z.array(
    z.object({
      name: z.string(),
      state: z.enum(CHECK_STATES),
      commit: z.string(),
      url: z.string().optional(),
    }),
  ),
  reviews: z.array(
    z.object({ author: z.string(), state: z.enum(REVIEW_STATES), commit: z.string(), canWrite: z.boolean() }),
  ),
  /** The failed checks and the comments that were passed on, so that none is sent twice. */
  passedOn: strings,
  /** Why its fix is not pushed, or its mission not closed. */
  trouble: trouble.optional(),
  /** Why the forge cannot be asked about it. */
  watchTrouble: trouble.optional(),
});

export type StoredPullRequest = z.infer<typeof pullRequest>;
export type Trouble = z.infer<typeof trouble>;
