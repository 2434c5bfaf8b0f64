import { CodedError, messageOf } from '../../platform/errors';

/** The error to show for a write that the disk refused. */
export function cannotWrite(folder: string, cause: unknown): CodedError {
  if (cause instanceof CodedError) return cause;
  const message = `Scout cannot write to ${folder}. Free some space or fix the permissions. (${messageOf(cause)})`;
  return new CodedError('tool-internal', message, { cause });
}
