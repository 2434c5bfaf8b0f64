import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod';
import { LIMITS, nestsTooDeep } from '../platform/limits';

/** Parses JSON as people edit it, with comments and trailing commas. `refuse` makes the error for a flaw. */
export function parseJson(text: string, refuse: (flaw: string) => Error): unknown {
  const errors: ParseError[] = [];
  const tooDeep = `it nests deeper than ${LIMITS.jsonDepth} levels`;
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw refuse(tooDeep);
  }
  if (nestsTooDeep(value)) throw refuse(tooDeep);
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  throw refuse(`line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
}

export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
