import { createReadStream } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { readUpTo } from '../../platform/input-file';
import { LIMITS } from '../../platform/limits';
import type { Classification } from '../wire';
import { classifyText, DEFAULT_CRITERIA } from './classifier';
import { Phrases } from './phrases';
import { parseProfile } from './profile';

export async function readSavedText(file: string): Promise<string> {
  const text = await readUpTo(LIMITS.reasoningBytes, createReadStream(file), file, {
    mayEndMidCharacter: true,
  });
  // Reasoning that was saved from a terminal has colour codes, which would hide the start of a paragraph.
  return stripVTControlCharacters(text);
}

async function readPhrases(profileFile: string): Promise<Phrases> {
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
