import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { decodeText, spelledOut } from '../../platform/text';
import { parseConfig } from './parse';
import type { ConfigKey, UntrustedSetting, Values } from './schema';

export const SHARED_FILE = '.tower/config.json';
export const MOST_SHARED_BYTES = 64 * 1024;

/** What `.tower/config.json` says at one commit. */
export interface Committed {
  values: Partial<Values>;
  /** Keys that this release does not know. A teammate's newer one may. */
  unknown: UntrustedSetting[];
  /** Values that this release cannot use. Each stops everything, unless this clone has its own for that key. */
  wrong?: { key: ConfigKey; value: unknown; problem: string }[];
}

export const NOTHING_COMMITTED: Committed = { values: {}, unknown: [] };

/** Also `.Tower` and `.tower.`, which are the same folder on some disks. */
export function isInSharedFolder(path: string): boolean {
  return /^\.tower[. ]*([/\\]|$)/i.test(path);
}

/** `where` names the file and its branch or commit. */
export function parseCommitted(bytes: Uint8Array, where: string): Committed {
  const unknown: UntrustedSetting[] = [];
  const wrong: NonNullable<Committed['wrong']> = [];
  try {
    const values = parseConfig(decodeText(bytes), where, {
      onUnknown: (key, value) => unknown.push({ key, value, isUnknown: true }),
      onWrong: (key, value, problem) => wrong.push({ key, value, problem }),
    });
    return { values, unknown, ...(wrong.length > 0 && { wrong }) };
  } catch (error) {
    throw error instanceof CodedError ? badCommitted(error.detail) : error;
  }
}

export function badCommitted(detail: string): CodedError {
  return new CodedError('config-invalid', spelledOut(detail), {
    steps: [
      step(
        'A correction counts once it is committed on the base. If a newer Tower wrote the file, update Tower.',
      ),
    ],
  });
}
