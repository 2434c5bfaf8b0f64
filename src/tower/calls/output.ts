import * as z from 'zod';
import { blockersResult } from '../queries/results';

// The three forms that an operation's result takes.

type WithOk<Ok extends z.ZodType, Shape extends z.ZodRawShape> = z.ZodObject<{ ok: Ok } & Shape>;

const refusal = z.object({ ok: z.literal(false), blockers: blockersResult });

export type RefusalView = z.infer<typeof refusal>;

export function success<Shape extends z.ZodRawShape>(shape: Shape): WithOk<z.ZodLiteral<true>, Shape> {
  return z.object({ ok: z.literal(true), ...shape });
}

export function successOrRefusal<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodUnion<readonly [WithOk<z.ZodLiteral<true>, Shape>, typeof refusal]> {
  return z.union([success(shape), refusal]);
}

/** For a result that has the same fields whether or not it is a refusal. */
export function verdict<Shape extends z.ZodRawShape>(
  shape: Shape,
): WithOk<z.ZodBoolean, { blockers: typeof blockersResult } & Shape> {
  return z.object({ ok: z.boolean(), blockers: blockersResult, ...shape });
}
