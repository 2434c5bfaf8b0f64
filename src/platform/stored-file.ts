import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasErrno, messageOf } from './errors';
import { entryAt } from './files';
import { decodeText } from './text';

/** Undefined only where the file was never written. Whatever else keeps it from being read is a flaw. */
export async function readStoredText(
  path: string,
  errorFor: (flaw: string) => Error,
): Promise<string | undefined> {
  try {
    return decodeText(await readFile(path));
  } catch (error) {
    if (hasErrno(error, 'EISDIR')) throw errorFor('it is a folder');
    if (!hasErrno(error, 'ENOENT', 'ENOTDIR')) throw errorFor(messageOf(error));
    const [entry, parent] = await Promise.all([entryAt(path), entryAt(dirname(path))]);
    if (entry?.isSymbolicLink()) throw errorFor('it is a link that leads nowhere');
    if (parent?.isFile()) throw errorFor(`${dirname(path)} is a file, and should be a folder`);
    return undefined;
  }
}

export function parseJson(text: string, errorFor: (flaw: string) => Error): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw errorFor(text === '' ? 'it is empty' : 'it is not JSON');
  }
}
