import { CodedError } from '../../platform/errors';
import { renamePatiently } from '../../platform/files';
import { RESTORE_OR_SET_ASIDE } from '../model/steps';

/** For a stored file other than the state. Only the work that needs the file meets this error. */
export function damagedFile(file: string, problem: string): CodedError {
  return new CodedError('state-corrupt', `${file} ${problem}.`, { steps: RESTORE_OR_SET_ASIDE });
}

export function isDamage(error: unknown): error is CodedError {
  return error instanceof CodedError && error.code === 'state-corrupt';
}

/** Keeps a damaged file under a name that nothing reads, and returns that name. */
export async function setAsideDamaged(file: string, beside = file): Promise<string> {
  const aside = `${beside}.${Date.now()}.damaged`;
  await renamePatiently(file, aside);
  return aside;
}
