import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { CodedError, hasErrno, messageOf } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import { decodeText } from '../../platform/text';
import type { Classification } from '../wire';
import { classifyText, DEFAULT_CRITERIA } from './classifier';
import { Phrases } from './phrases';
import { parseProfile } from './profile';

/** Reads no further than the limit, so that a pipe or a device cannot fill the memory. */
export async function readSavedText(file: string): Promise<string> {
  const refuse = (why: string): CodedError => new CodedError('invalid-argument', `${file} ${why}`);
  const bytes = await buffer(createReadStream(file, { end: LIMITS.reasoningBytes })).catch(
    (error: unknown) => {
      if (hasErrno(error, 'ENOENT', 'ENOTDIR')) throw refuse('does not exist. Check the path.');
      if (hasErrno(error, 'EISDIR')) throw refuse('is a folder. Name the files in it.');
      throw refuse(`cannot be read: ${messageOf(error)}.`);
    },
  );
  if (bytes.length > LIMITS.reasoningBytes) {
    throw refuse(`is larger than the limit of ${LIMITS.reasoningBytes / 2 ** 20} MiB. Give a part of it.`);
  }
  const text = decodeText(bytes);
  // A legacy code page loses its curly apostrophes and Chinese. A cut through the last character does no harm.
  const isGarbled = text.slice(0, -1).includes('\uFFFD') && !isUtf8(bytes);
  if (isGarbled || text.includes('\0')) throw refuse('is not UTF-8 text. Save it as UTF-8.');
  // Reasoning that was saved from a terminal has colour codes, which would hide the start of a paragraph.
  return stripVTControlCharacters(text);
}

export async function readPhrases(profileFile: string): Promise<Phrases> {
  return new Phrases(parseProfile(await readSavedText(profileFile), profileFile));
}

/** Judges saved reasoning with the default thresholds, and the default phrases unless a profile is named. */
export async function classifyFiles(
  files: readonly string[],
  profileFile?: string,
): Promise<({ file: string } & Classification)[]> {
  const phrases = profileFile === undefined ? DEFAULT_CRITERIA.phrases : await readPhrases(profileFile);
  const results = [];
  for (const file of files) {
    results.push({ file, ...classifyText(await readSavedText(file), { ...DEFAULT_CRITERIA, phrases }) });
  }
  return results;
}
