import * as z from 'zod';
import type { Text } from '../../platform/phrase';

// The small schemas that records are made of.

export const strings = z.array(z.string());
export const count = z.int().nonnegative();
export const dollars = z.number().nonnegative();

export const phraseSchema = z.object({
  template: z.string(),
  values: z.array(z.union([z.number(), z.lazy(() => textSchema)])),
});
export const textSchema: z.ZodType<Text, Text> = z.union([z.string(), phraseSchema]);
