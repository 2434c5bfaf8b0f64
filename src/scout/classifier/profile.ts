import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import { parseJsonc } from '../../platform/jsonc';
import { clip } from '../../platform/text';

export const OPENING_CHARS = 48;
const MOST_FLAWS = 3;
const LISTS = '"decisiveOld", "decisiveNew", "positive" and "negative"';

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
  if (!parsed.success) throw refuse(parsed.error.issues.slice(0, MOST_FLAWS).map(describeFlaw).join('; '));
  return parsed.data;
}

function describeFlaw(issue: z.core.$ZodIssue): string {
  const [list, index, field] = issue.path.map(String);
  const entry = `entry ${Number(index) + 1} of "${list}"`;
  if (issue.code === 'unrecognized_keys') {
    const name = JSON.stringify(clip(issue.keys[0] ?? '', OPENING_CHARS));
    return list === undefined
      ? `there is no list ${name}, only ${LISTS}`
      : `${entry} has the field ${name}, and may only have "phrase", "where" and "case"`;
  }
  if (list === undefined) return `it must be an object in { }, with the lists ${LISTS}`;
  if (list === 'version') return '"version" must be 1';
  if (index === undefined) {
    return issue.code === 'too_big'
      ? `"${list}" has more than ${LIMITS.listItems} phrases`
      : `"${list}" must be a list of phrases in [ ], which may be empty`;
  }
  if (field === 'where') return `in ${entry}, "where" must be "opening", "start" or "first"`;
  if (field === 'case') return `in ${entry}, "case" must be "any" or "exact"`;
  return `${entry} must be a phrase in quotes, of 1 to ${OPENING_CHARS} characters`;
}

export const DEFAULT_PROFILE = parseProfile(DEFAULT_PROFILE_TEXT, 'The default profile');
