import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { parseJsonc } from '../../platform/jsonc';
import { isRecord } from '../../platform/records';
import { settingsIn } from '../config/dsh-tower-keys';
import { configKeyFor } from '../config/parse';
import { type Config, type ConfigKey, configSchema } from '../config/schema';
import { IMPORT_AGAIN } from '../model/steps';

export interface ConvertedSettings {
  settings: Partial<Config>;
  leftBehind: string[];
}

const RENAMED: Partial<Record<string, ConfigKey>> = {
  allowAgentControl: 'mode.allowAgentControl',
  'review.maxRoundsPerReviewer': 'review.maxRounds',
};
const TEST_GATES = ['gates.requireChecks', 'gates.requireTests'];
const GATE_SECTIONS = ['review', 'gates', 'merge', 'checks'];

const reviewModeSchema = z.enum(['off', 'optional', 'required']);
const modelSchema = z.looseObject({ model: z.string().nullish(), provider: z.string().nullish() });

/** Turns dsh-tower's `config.json` into ours. Keys of ours that someone has added to it stay. */
export function convertSettings(text: string, file: string): ConvertedSettings {
  const invalid = (flaw: string): CodedError =>
    new CodedError(
      'config-invalid',
      `${file} cannot be imported (${flaw}). Nothing was changed. Correct it.`,
      { steps: [IMPORT_AGAIN] },
    );
  const check = <T>(schema: z.ZodType<T>, key: string, value: unknown): T => {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    throw invalid(`${key}: ${parsed.error.issues[0]?.message ?? 'wrong type'}`);
  };
  const data = parseJsonc(text, invalid);
  if (!isRecord(data)) throw invalid('it must hold an object');

  const values = new Map<ConfigKey, unknown>();
  const dropped: string[] = [];
  const foreignModels: string[] = [];
  const testGates: string[] = [];
  let reviewMode: z.output<typeof reviewModeSchema> | undefined;
  for (const [key, value] of settingsIn(data)) {
    if (key === '$schema') continue;
    const renamed = RENAMED[key];
    const ours = renamed ?? configKeyFor(key);
    if (GATE_SECTIONS.includes(key)) throw invalid(`${key}: must be an object`);
    if (key === 'review.mode') reviewMode = check(reviewModeSchema, key, value);
    else if (TEST_GATES.includes(key)) testGates.push(...(check(z.boolean(), key, value) ? [key] : []));
    else if (!ours || (ours === 'send.maxPerMinute' && value === 0)) dropped.push(key);
    else if (ours.endsWith('Model') && isRecord(value)) {
      const { model, ...options } = check(modelSchema, key, value);
      // Tower names no provider, and the default one would not know another provider's model.
      if (options.provider && !options.provider.startsWith('deepseek')) foreignModels.push(key);
      else {
        if (model) values.set(ours, model);
        dropped.push(...settingsIn(options, `${key}.`).map(([option]) => option));
      }
    } else if (!(renamed && values.has(ours))) {
      values.set(ours, check<unknown>(configSchema.shape[ours], key, value));
    }
  }

  const settings = Object.fromEntries(values) as Partial<Config>;
  if (reviewMode === 'required') settings['review.requireReview'] = true;
  // Writing false would overrule an editor setting that requires a review.
  else if (reviewMode && !settings['review.requireReview']) delete settings['review.requireReview'];
  // There a repository's list adds to the usual one. Here it would replace it.
  settings['mode.denyTools'] &&= [
    ...new Set([...configSchema.parse({})['mode.denyTools'], ...settings['mode.denyTools']]),
  ];

  const leftBehind: string[] = [];
  if (testGates.length > 0 && !settings['checks.commands']?.length) {
    settings['merge.requireApproval'] = true;
    leftBehind.push(
      `${testGates.join(' and ')}: Tower needs the commands to run. In their place merge.requireApproval is ` +
        'on, so each merge waits for your approval. Set checks.commands, then turn it off.',
    );
  }
  if (foreignModels.length > 0) {
    leftBehind.push(
      `${foreignModels.join(' and ')}: Tower cannot choose a provider. Its agents use DSH's default provider and model.`,
    );
  }
  if (dropped.length > 0) leftBehind.push(`Settings with no equivalent in Tower: ${dropped.join(', ')}.`);
  return { settings, leftBehind };
}

/** The text of our `config.json`. Its comments keep what was left behind in sight. */
export function configText({ settings, leftBehind }: ConvertedSettings): string {
  const comments = ['Imported from the dsh-tower plugin.', ...leftBehind];
  const lines = comments.map((comment) => `// ${comment.replace(/\s+/g, ' ')}\n`);
  return `${lines.join('')}${JSON.stringify(settings, null, 2)}\n`;
}
