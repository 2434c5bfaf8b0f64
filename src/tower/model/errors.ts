import { CodedError } from '../../platform/errors';

const MOST_PROBLEMS_SHOWN = 100;

export function invalidArguments(problems: readonly string[]): CodedError {
  const rest = problems.length - MOST_PROBLEMS_SHOWN;
  const lines = [...problems.slice(0, MOST_PROBLEMS_SHOWN), ...(rest > 0 ? [`and ${rest} more`] : [])];
  return new CodedError(
    'invalid-argument',
    ['Nothing was stored. Correct this and try again:', ...lines].join('\n  '),
  );
}
