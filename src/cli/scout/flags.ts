import { resolve } from 'node:path';
import { CodedError } from '../../platform/errors';
import { expandHome } from '../../platform/files';
import type { Overrides, Problem, ScoutConfig } from '../../scout/wire';
import { readInput } from '../input';

/** The options of `tower scout run`, `baseline` and `sweep`. */
export interface Flags {
  prompt?: string;
  promptFile?: string;
  provider?: string;
  model?: string;
  effort?: string;
  maxProbes?: number;
  maxTokens?: number;
  concurrency?: number;
  folder?: string;
  detector?: string;
  sensitivity?: string;
  pauseOnCatch?: boolean;
  settings?: string;
  dsh?: string[];
  dryRun?: boolean;
  yes?: boolean;
}

/** The setting that each flag stands in for. */
const FIELDS = {
  prompt: 'prompt',
  promptFile: 'prompt',
  provider: 'provider',
  model: 'model',
  effort: 'reasoningEffort',
  maxProbes: 'maxProbes',
  maxTokens: 'maxTokens',
  concurrency: 'concurrency',
  folder: 'folder',
  detector: 'detector',
  sensitivity: 'sensitivity',
  pauseOnCatch: 'autoPauseOnMatch',
} as const satisfies Partial<Record<keyof Flags, keyof ScoutConfig>>;

const SETTING_FLAGS = Object.keys(FIELDS) as (keyof typeof FIELDS)[];

/** What a later command must repeat to find the same folder, and the same baseline in it. */
export const FOLDER_FLAGS = ['folder', 'settings', 'dsh'] as const;
export const BASELINE_FLAGS = [
  'prompt',
  'promptFile',
  'provider',
  'model',
  'effort',
  ...FOLDER_FLAGS,
] as const;

export function optionName(flag: string): string {
  return `--${flag.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** Those of these flags that were given, as they would be typed again. */
export function wordsOf(flags: Flags, names: readonly (keyof Flags)[]): string[] {
  return names.flatMap((name) =>
    flags[name] === undefined ? [] : [optionName(name), ...[flags[name]].flat().map(String)],
  );
}

export async function overridesOf(flags: Flags): Promise<Overrides> {
  const given = SETTING_FLAGS.filter((flag) => flags[flag] !== undefined);
  const overrides: Overrides = Object.fromEntries(given.map((flag) => [FIELDS[flag], flags[flag]]));
  if (flags.promptFile !== undefined) overrides.prompt = (await readInput(flags.promptFile)).trimEnd();
  // A blank one, as from an unset variable, must be refused and not taken for the current folder.
  if (flags.folder?.trim()) overrides.folder = resolve(expandHome(flags.folder));
  return overrides;
}

/** Names each wrong setting where the person gave it: as a flag, or in the file. */
export function wrongSettings(problems: readonly Problem[], flags: Flags, file: string | null): CodedError {
  const lines = problems.map(({ field, message }) => {
    const flag = SETTING_FLAGS.find((each) => FIELDS[each] === field && flags[each] !== undefined);
    return `${flag ? optionName(flag) : `scout.${field}${file === null ? '' : ` in ${file}`}`}: ${message}`;
  });
  return new CodedError('config-invalid', lines.join('\n'));
}
