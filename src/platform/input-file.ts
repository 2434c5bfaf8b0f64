import { isUtf8 } from 'node:buffer';
import { CodedError, hasErrno, messageOf } from './errors';
import { decodeText } from './text';

export function unreadable(source: string, why: string): CodedError {
  return new CodedError('invalid-argument', `${source} ${why}`);
}

/** Reads text that a person handed in, and no further than the limit, so that a pipe cannot fill the memory. */
export async function readUpTo(
  maxBytes: number,
  stream: AsyncIterable<Buffer>,
  source: string,
  { mayEndMidCharacter = false } = {},
): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) break;
    }
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) throw unreadable(source, 'does not exist. Check the path.');
    if (hasErrno(error, 'EISDIR')) throw unreadable(source, 'is a folder. Name a file.');
    throw unreadable(source, `cannot be read: ${messageOf(error)}.`);
  }
  if (size > maxBytes) throw unreadable(source, `is over the limit of ${maxBytes / 2 ** 20} MiB. Split it.`);

  const bytes = Buffer.concat(chunks);
  const text = decodeText(bytes);
  // A legacy code page decodes to replacement marks, which would stand in for its letters.
  const isGarbled = (mayEndMidCharacter ? text.slice(0, -1) : text).includes('\uFFFD') && !isUtf8(bytes);
  if (isGarbled || text.includes('\0')) throw unreadable(source, 'is not UTF-8 text. Save it as UTF-8.');
  return text;
}
