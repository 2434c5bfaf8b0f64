import type * as z from 'zod';

/** For a record that Tower can do without. Undefined where there is no text, or it does not fit the schema. */
export function parseIfValid<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
