import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { CodedError, hasErrno, messageOf } from '../platform/errors';
import { LIMITS } from '../platform/limits';
import { decodeText } from '../platform/text';

export function sourceName(file: string): string {
  return file === '-' ? 'The input' : file;
}

export function unreadable(source: string, why: string): CodedError {
  return new CodedError('invalid-argument', `${source} ${why}`);
}

/** Reads a file, or for `-` the standard input, and no further than the limit. */
export async function readInput(file: string): Promise<string> {
  const source = sourceName(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === '-'
      ? process.stdin
      : createReadStream(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > LIMITS.requestBytes) break;
    }
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) throw unreadable(source, 'does not exist. Check the path.');
    if (hasErrno(error, 'EISDIR')) throw unreadable(source, 'is a folder. Name a file.');
    throw unreadable(source, `cannot be read: ${messageOf(error)}.`);
  }
  if (size > LIMITS.requestBytes) throw unreadable(source, 'is over the limit of 4 MiB. Split it.');

  const bytes = Buffer.concat(chunks);
  const text = decodeText(bytes);
  // Text in a legacy code page decodes to replacement marks, which would be stored in place of its letters.
  if (text.includes('\0') || (text.includes('\uFFFD') && !isUtf8(bytes)))
    throw unreadable(source, 'is not UTF-8 text. Save it as UTF-8.');
  return text;
}

/** An option's text, or for `-` the standard input. */
export async function textOrInput(value: unknown): Promise<unknown> {
  return value === '-' ? (await readInput('-')).trimEnd() : value;
}
