import * as z from 'zod';
import { CodedError } from '../platform/errors';
import { LIMITS } from '../platform/limits';
import { describeIssues } from './issues';
import { messageSchema } from './settings';
import type { Action } from './wire';

export const idSchema = z.string().min(1).max(LIMITS.lineChars);

const id = idSchema;
const config = z.record(z.string(), z.unknown()).optional();
const lease = { id, lease: idSchema };

const actionSchema: z.ZodType<Action> = z.discriminatedUnion('action', [
  z.discriminatedUnion('mode', [
    z.strictObject({
      action: z.literal('hold'),
      ...lease,
      mode: z.literal('claim'),
      enteredAt: z.number(),
      observedDiscardAt: z.number().nullable().default(null),
    }),
    // A heartbeat or a release may repeat the fields of its claim.
    z.object({ action: z.literal('hold'), ...lease, mode: z.literal('heartbeat') }),
  ]),
  z.object({ action: z.literal('release'), ...lease }),
  z.strictObject({ action: z.enum(['start', 'record-baseline', 'forecast', 'self-check']), config }),
  z.strictObject({ action: z.literal('remove-label'), id, config }),
  z.strictObject({ action: z.enum(['resume', 'pause', 'force-stop', 'refresh']) }),
  z.strictObject({ action: z.literal('clear') }),
  z.strictObject({ action: z.enum(['delete-all', 'reap']), folder: z.string().optional() }),
  z.strictObject({ action: z.enum(['protect', 'unprotect', 'conversation']), id }),
  z.strictObject({ action: z.literal('rename'), id, title: z.string().trim().min(1).max(LIMITS.lineChars) }),
  z.strictObject({ action: z.literal('follow-up'), id, text: messageSchema }),
  z.strictObject({ action: z.literal('label'), id, label: z.enum(['old', 'rollout']).nullable() }),
]);

export function parseAction(input: unknown): Action {
  const parsed = actionSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new CodedError('invalid-argument', `This is not a Scout action: ${describeIssues(parsed.error)}.`);
}
