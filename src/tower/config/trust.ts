import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { underWriteLock } from '../../platform/file-update';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { firstFew, phrase, type Phrase, render } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { spelledOut } from '../../platform/text';
import type { Waiter } from '../../platform/waiting';
import { nearest } from '../model/spelling';
import { type Config, CONFIG_KEYS, type ConfigKey, type Untrusted, type UntrustedSetting } from './schema';

/** One digest to a line. It is in the state's folder, which no commit reaches and the sandbox hides. */
export const TRUST_FILE = 'trusted';

export function digestOf(settings: readonly UntrustedSetting[]): string {
  const content = JSON.stringify(
    settings.map(({ key, value, isUnknown }) => [key, value, isUnknown ?? false]),
  );
  return createHash('sha256').update(content).digest('hex');
}

/** Those of the settings that no person has trusted. A damaged line matches nothing, so Tower asks again. */
export async function notYetTrusted(
  stateDir: string,
  settings: UntrustedSetting[],
): Promise<UntrustedSetting[]> {
  if (settings.length === 0) return [];
  const trusted = (await readTextIfPresent(join(stateDir, TRUST_FILE)))?.split(/\s+/) ?? [];
  return settings.filter((setting) => !trusted.includes(digestOf([setting])));
}

export async function recordTrust(
  stateDir: string,
  settings: readonly UntrustedSetting[],
  waiter?: Waiter,
): Promise<void> {
  const file = join(stateDir, TRUST_FILE);
  await underWriteLock(file, waiter, async () => {
    const before = (await readTextIfPresent(file))?.match(/\S+/g) ?? [];
    const digests = new Set([...before, ...settings.map((setting) => digestOf([setting]))]);
    await writeAtomic(file, `${[...digests].join('\n')}\n`);
  });
}

/** What waits and what to do about it, in the same words for an error, a gate, the status and the doctor. */
export function awaitedTrust({ settings, commit }: Untrusted): { detail: Phrase; remedy: Step[] } {
  const where = commit === undefined ? {} : { commit };
  const unknown = settings.find(({ isUnknown }) => isUnknown);
  if (!unknown) {
    return {
      detail: phrase(
        '.tower/config.json has settings that no person has trusted here: {0}.',
        firstFew(settings.map(({ key }) => key)),
      ),
      remedy: [step('Read them, and decide whether to trust them.', 'trust', where)],
    };
  }
  const { detail, remedy } = unknownKey(unknown);
  return { detail, remedy: [...remedy, step('Or decide to go on without it.', 'trust', where)] };
}

export function unknownKey({ key }: UntrustedSetting): { detail: Phrase; remedy: Step[] } {
  const name = key.slice(0, 100);
  return {
    detail: phrase(
      '.tower/config.json has the unknown key {0}; the nearest known one is {1}.',
      inFull(name),
      nearest(name, CONFIG_KEYS),
    ),
    remedy: [
      step('If that is a mistake, commit a correction. If a newer Tower knows the key, update Tower.'),
    ],
  };
}

/** Refuses while any committed setting waits for trust, or with `keys`, while one of those does. */
export function assertTrusted({ untrusted }: Config, keys?: readonly ConfigKey[]): void {
  const isConcerned = ({ key }: UntrustedSetting): boolean => keys?.some((each) => each === key) ?? true;
  if (!untrusted?.settings.some(isConcerned)) return;
  const { detail, remedy } = awaitedTrust(untrusted);
  const code = untrusted.settings.some(({ isUnknown }) => isUnknown) ? 'config-invalid' : 'config-untrusted';
  throw new CodedError(code, render(detail), { steps: remedy });
}

/** The settings as a person must see them before trusting them: one line to an entry, with nothing hidden. */
export function describeSettings(settings: readonly UntrustedSetting[], unknownNote: string): string {
  const lines = settings.flatMap(({ key, value, isUnknown }) => {
    const entries: unknown[] = Array.isArray(value) && value.length > 0 ? value : [value];
    return [
      isUnknown ? `${inFull(key)} (${unknownNote})` : key,
      ...entries.map((entry) => `  • ${inFull(entry)}`),
    ];
  });
  return lines.join('\n');
}

/** A long run of spaces could push the rest of a command out of sight. */
function inFull(value: unknown): string {
  return spelledOut(JSON.stringify(value)).replace(/\s{9,}/g, (run) => ` <${run.length} spaces> `);
}
