import { createReadStream } from 'node:fs';
import { readUpTo, unreadable } from '../platform/input-file';
import { parseJsonc } from '../platform/jsonc';
import { LIMITS } from '../platform/limits';

export function sourceName(file: string): string {
  return file === '-' ? 'The input' : file;
}

/** Reads a file, or for `-` the standard input. */
export function readInput(file: string): Promise<string> {
  return readUpTo(
    LIMITS.requestBytes,
    file === '-' ? process.stdin : createReadStream(file),
    sourceName(file),
  );
}

export function parseJsonInput(text: string, source: string): unknown {
  return parseJsonc(text, (flaw) => unreadable(`${source},`, `${flaw}. Correct it and try again.`));
}

/** An option's text, or for `-` the standard input. */
export async function textOrInput(value: unknown): Promise<unknown> {
  return value === '-' ? (await readInput('-')).trimEnd() : value;
}
