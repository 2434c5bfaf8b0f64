import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import { parseJsonc } from '../../platform/jsonc';
import { describeIssues } from '../issues';

export const OPENING_CHARS = 48;

const phraseSchema = z.strictObject({
  phrase: z.string().trim().min(1).max(OPENING_CHARS),
  /** Anywhere in an opening, at the start of one, or at the start of the first. */
  where: z.enum(['opening', 'start', 'first']).default('opening'),
  case: z.enum(['any', 'exact']).default('any'),
});

const phrasesSchema = z
  .array(z.preprocess((entry) => (typeof entry === 'string' ? { phrase: entry } : entry), phraseSchema))
  .max(LIMITS.listItems);

const profileSchema = z.strictObject({
  version: z.literal(1).default(1),
  decisiveOld: phrasesSchema,
  decisiveNew: phrasesSchema,
  positive: phrasesSchema,
  negative: phrasesSchema,
});

export type Phrase = z.infer<typeof phraseSchema>;
export type Profile = z.infer<typeof profileSchema>;

/** The default profile, as the file that a user starts from. */
export const DEFAULT_PROFILE_TEXT = `// The phrases that Scout looks for in the first ${OPENING_CHARS} characters of each paragraph.
// "where" is "opening" (anywhere in them, the default), "start" (of a paragraph) or "first" (start of the first).
// "case" is "any" (the default) or "exact". Changes apply to the next run and the next self-check.
{
  "version": 1,
  "decisiveOld": ["let me"],
  "decisiveNew": [{ "phrase": "I'll", "where": "first" }],
  "positive": [
    { "phrase": "I'll", "case": "exact" },
    { "phrase": "I will", "case": "exact" },
    { "phrase": "I'm", "case": "exact" },
    { "phrase": "I am", "case": "exact" },
    { "phrase": "I've", "case": "exact" },
    { "phrase": "I have", "case": "exact" },
    { "phrase": "I need", "case": "exact" },
    { "phrase": "I think", "case": "exact" },
    { "phrase": "I also", "case": "exact" },
    { "phrase": "For", "case": "exact", "where": "start" }
  ],
  "negative": ["let me", "let us", "let's", "we"]
}
`;

export function parseProfile(text: string, file: string): Profile {
  const refuse = (flaw: string): CodedError =>
    new CodedError('config-invalid', `${file} is not a Scout profile: ${flaw}. Correct it, or remove it.`);
  const parsed = profileSchema.safeParse(parseJsonc(text, refuse));
  if (!parsed.success) throw refuse(describeIssues(parsed.error));
  return parsed.data;
}

export const DEFAULT_PROFILE = parseProfile(DEFAULT_PROFILE_TEXT, 'The default profile');
