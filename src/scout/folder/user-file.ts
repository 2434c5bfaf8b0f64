import { CodedError } from '../../platform/errors';
import { entryAt } from '../../platform/files';
import { readSavedText } from '../classifier/files';

/** Reads the profile or a sample. Scout can do without either, so an error offers that way out. */
export async function readUserFile(path: string): Promise<string> {
  try {
    return await readSavedText(path);
  } catch (error) {
    if (!(error instanceof CodedError)) throw error;
    const flaw = (await entryAt(path))?.isDirectory() ? `${path} is a folder.` : error.detail;
    throw new CodedError(error.code, `${flaw} To go on without it, move it away.`, { cause: error });
  }
}
