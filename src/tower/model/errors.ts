import { CodedError } from '../../platform/errors';
import { some } from './blockers';

export function invalidArguments(operation: string, problems: readonly string[]): CodedError {
  return new CodedError(
    'invalid-argument',
    `${some(
      problems.map((problem) => `(${problem})`),
      100,
    )}. Nothing was stored. Correct this and call tower_${operation} again.`,
  );
}
