import { posix, sep } from 'node:path';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { LIMITS, nestsTooDeep } from '../../platform/limits';
import { isRecord } from '../../platform/records';
import { invalidArguments } from '../model/errors';
import { fold, nearest } from '../model/spelling';
import { checkGlob, normalizeGlob } from '../rules/scope';

/** An object whose keys may be spelt in any case, or as snake_case. Null stands for "not given". */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>, z.input<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const names = new Map(known.map((name) => [fold(name), name]));
  if (names.has('missionid') && !names.has('id')) names.set('id', 'missionId');

  const respell = (value: z.input<z.ZodObject<Shape>>): unknown => {
    if (!isRecord(value)) return value;
    const spelt = new Map<string, unknown>();
    for (const [key, entry] of Object.entries(value)) {
      const name = names.get(fold(key));
      // What is left under a quoted name is refused below, along with every other problem.
      if (name === undefined) spelt.set(`"${key.slice(0, 100)}"`, entry);
      else if (entry !== null && entry !== undefined) {
        spelt.set(spelt.has(name) ? `"${name}" given twice` : name, entry);
      }
    }
    return Object.fromEntries(spelt);
  };
  const complaint = (key: string): string =>
    key.endsWith('"')
      ? `unknown parameter ${key}; the nearest known one is ${nearest(key.slice(1, -1), known)}`
      : key;

  return z.preprocess(
    respell,
    z.strictObject(shape, {
      error: (issue) =>
        issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 10).map(complaint).join('; ') : undefined,
    }),
  );
}

/** One of a few words, in any letter case. */
export function oneOf<const Words extends readonly [string, ...string[]]>(
  words: Words,
): z.ZodType<Words[number], Words[number]> {
  return z.preprocess(
    (value: Words[number]) =>
      words.find((word) => typeof value === 'string' && fold(word) === fold(value)) ?? value,
    z.enum(words),
  );
}

/** A list, where a lone item counts as a list of one. */
export function oneOrMany<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.preprocess(
    (value: z.input<Item> | z.input<Item>[]) =>
      value === undefined || Array.isArray(value) ? value : [value],
    list(item),
  );
}

export function list<Item extends z.ZodType>(
  item: Item,
  most: number = LIMITS.listItems,
): z.ZodType<z.output<Item>[], z.input<Item>[]> {
  // The length is judged first, so that an oversized list is refused without reading it.
  return z.preprocess((value: z.input<Item>[], context) => {
    if (Array.isArray(value) && value.length > most) context.addIssue(`over the limit of ${most} items`);
    return value;
  }, z.array(item));
}

const noNul = (value: string): boolean => !value.includes('\0');

export const line = z
  .string()
  .trim()
  .min(1, 'must not be blank')
  .refine(
    (value) => value.length <= 2 * LIMITS.lineChars && Array.from(value).length <= LIMITS.lineChars,
    `over the limit of ${LIMITS.lineChars} characters`,
  )
  .refine(noNul, 'must not hold a NUL character');

export const text = z
  .string()
  .refine((value) => Buffer.byteLength(value) <= LIMITS.textBytes, 'over the limit of 256 KiB');

export const filledText = text.refine((value) => value.trim() !== '', 'must not be blank');

export const commitMessage = filledText.refine(noNul, 'must not hold a NUL character');

export const commitId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{7,64}$/, 'must be a commit id, or at least its first 7 characters');

export const glob = line.transform(normalizeGlob).superRefine((value, context) => {
  const problem = checkGlob(value);
  if (problem) context.addIssue(problem);
});

export const filePath = z.string().min(1).max(4096).refine(noNul, 'must not hold a NUL character');

/** Files or folders inside the repository, named exactly. */
export const paths = list(
  filePath
    .transform((path) =>
      posix.normalize(sep === '\\' ? path.replaceAll('\\', '/') : path).replace(/(?<=.)\/$/, ''),
    )
    .refine(
      (path) => !/^(\/|[a-z]:\/|\.\.(\/|$))/i.test(path),
      'must be relative to the repository, and inside it',
    ),
  LIMITS.pathsPerCall,
);

export const anyMissionId = line.transform((id) => id.toUpperCase());
export const missionId = anyMissionId.describe('Mission id, such as M1');

export const missionIds = list(anyMissionId, LIMITS.missionsPerPlan);

export const patchBytes = z
  .int()
  .min(0)
  .max(LIMITS.requestBytes, 'over the limit of 4 MiB')
  .default(65_536)
  .describe('Longest patch');

export function milliseconds(most: number): z.ZodInt {
  return z.int().min(0).max(most, `over the limit of ${most} ms`);
}

export function parseArguments<Schema extends z.ZodType>(schema: Schema, args: unknown): z.output<Schema> {
  if (nestsTooDeep(args)) {
    throw invalidArguments([`nested deeper than the limit of ${LIMITS.jsonDepth}`]);
  }
  const parsed = schema.safeParse(args, {
    error: (issue) =>
      issue.code === 'invalid_type' && issue.input === undefined ? 'is required' : undefined,
  });
  if (parsed.success) return parsed.data;
  throw invalidArguments(
    parsed.error.issues.map(({ path, message }) => `${toDotPath(path) || 'arguments'}: ${message}`),
  );
}
