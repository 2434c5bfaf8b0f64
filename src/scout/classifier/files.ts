import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { hasErrno, messageOf } from '../../platform/errors';
import { readUpTo, unreadable } from '../../platform/input-file';
import { LIMITS } from '../../platform/limits';
import type { Classification } from '../wire';
import { classifyText, DEFAULT_CRITERIA } from './classifier';
import { EnvelopeFilter } from './envelope';
import { Phrases } from './phrases';
import { parseProfile } from './profile';

export async function readSavedText(file: string): Promise<string> {
  const text = await readUpTo(LIMITS.reasoningBytes, createReadStream(file), file, {
    mayEndMidCharacter: true,
  });
  // Reasoning that was saved from a terminal has colour codes, which would hide the start of a paragraph.
  return stripVTControlCharacters(text);
}

/** The reasoning in a file, without a signature, `<think>` tags or space around it. */
export async function readReasoning(file: string): Promise<string> {
  const envelope = new EnvelopeFilter();
  const text = await readSavedText(file);
  const reasoning = /^\s*<think>([^]*?)(?:<\/think>|$)/.exec(text)?.[1] ?? text;
  return (envelope.push(reasoning) + envelope.finish()).trimEnd();
}

export const isTraceFile = (name: string): boolean => /^[^.].*\.txt$/i.test(name);

/** The reasoning in each `.txt` file of a folder, by file name. Hidden and blank files are left out. */
export async function readTraces(folder: string): Promise<{ name: string; text: string }[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    if (hasErrno(error, 'ENOENT')) throw unreadable(folder, 'does not exist. Check the path.');
    if (hasErrno(error, 'ENOTDIR')) throw unreadable(folder, 'is not a folder. Name a folder of .txt files.');
    throw unreadable(folder, `cannot be read: ${messageOf(error)}.`);
  });
  const names = entries
    .filter((entry) => isTraceFile(entry.name) && (entry.isFile() || entry.isSymbolicLink()))
    .map(({ name }) => name);
  const traces = [];
  for (const name of names.sort()) traces.push({ name, text: await readReasoning(join(folder, name)) });
  return traces.filter(({ text }) => text !== '');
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
