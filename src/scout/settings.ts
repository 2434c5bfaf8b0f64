import * as z from 'zod';
import { CodedError } from '../platform/errors';
import { LIMITS } from '../platform/limits';
import { DEFAULT_THRESHOLDS } from './classifier/rules';
import { NOTICES, PROBLEMS } from './messages';
import type { ModelCatalog, Problem, ScoutConfig } from './wire';

export const DEFAULT_CONFIG: ScoutConfig = {
  prompt: 'You have two ropes. Each burns for exactly one hour, but unevenly. How do you measure 45 minutes?',
  provider: '',
  model: '',
  reasoningEffort: 'high',
  concurrency: 2,
  maxProbes: 50,
  maxTokens: null,
  folder: '~/rollout-scout',
  detector: 'phrases',
  sensitivity: 'strict',
  ...DEFAULT_THRESHOLDS,
  autoPauseOnMatch: false,
  autoDelete: false,
  allowAgentControl: false,
};

export const messageSchema = z
  .string()
  .regex(/\S/, 'must not be blank')
  .refine((text) => Buffer.byteLength(text) <= LIMITS.textBytes, 'must be at most 256 KiB');

const name = [z.string().trim().max(LIMITS.lineChars), PROBLEMS.name] as const;
const flag = [z.boolean(), PROBLEMS.flag] as const;
const positive = [z.number().positive(), PROBLEMS.positive] as const;

const RULES: { [Field in keyof ScoutConfig]: readonly [z.ZodType<ScoutConfig[Field]>, problem: string] } = {
  prompt: [messageSchema, PROBLEMS.prompt],
  provider: name,
  model: name,
  reasoningEffort: name,
  concurrency: [z.int().min(1).max(6), PROBLEMS.concurrency],
  maxProbes: [z.int().min(1), PROBLEMS.maxProbes],
  maxTokens: [z.int().min(1).nullable(), PROBLEMS.maxTokens],
  folder: [z.string().trim().min(1), PROBLEMS.folderRelative],
  detector: [z.enum(['phrases', 'baseline']), PROBLEMS.detector],
  sensitivity: [z.enum(['strict', 'loose']), PROBLEMS.sensitivity],
  discardBelow: [z.number().min(0.05).max(0.9), PROBLEMS.discardBelow],
  keepAbove: [z.number().min(0.5).max(0.99), PROBLEMS.keepAbove],
  minOpenings: [z.int().min(1).max(40), PROBLEMS.minOpenings],
  paragraphWindow: [z.int().min(2).max(200), PROBLEMS.paragraphWindow],
  discardChinese: flag,
  chineseShare: [z.number().min(0.5).max(1), PROBLEMS.chineseShare],
  discardAboveTps: flag,
  maxTps: positive,
  discardBelowTtft: flag,
  minTtft: positive,
  autoPauseOnMatch: flag,
  autoDelete: flag,
  allowAgentControl: flag,
};

const isField = (key: string): key is keyof ScoutConfig => Object.hasOwn(RULES, key);

export class SettingsError extends CodedError {
  constructor(readonly problems: Problem[]) {
    super('config-invalid', problems.map(({ field, message }) => `${field}: ${message}`).join(' '));
  }
}

/** Finds every problem at once. A wrong field has its default in `config`, which is for showing only. */
export function checkSettings(values: Record<string, unknown>): { config: ScoutConfig; problems: Problem[] } {
  const config = { ...DEFAULT_CONFIG };
  const problems: Problem[] = [];
  for (const [field, value] of Object.entries(values)) {
    if (!isField(field)) {
      problems.push({ field, message: PROBLEMS.unknown });
    } else if (value !== undefined) {
      const [schema, message] = RULES[field];
      const parsed = schema.safeParse(value);
      if (parsed.success) Object.assign(config, { [field]: parsed.data });
      else problems.push({ field, message });
    }
  }
  const comparable = !problems.some(({ field }) => field === 'keepAbove' || field === 'discardBelow');
  if (comparable && config.keepAbove <= config.discardBelow) {
    problems.push({ field: 'keepAbove', message: PROBLEMS.thresholdOrder });
  }
  return { config, problems };
}

/** The problems that only DSH can tell of. */
export function checkAgainstCatalog(config: ScoutConfig, catalog: ModelCatalog): Problem[] {
  const { provider, model, reasoningEffort } = config;
  const offered = catalog.models.filter((entry) => !provider || entry.provider === provider);
  const efforts = modelOf(config, catalog)?.efforts ?? [];
  const problems: Problem[] = [];
  if (provider && offered.length === 0) problems.push({ field: 'provider', message: PROBLEMS.provider });
  else if (model && !offered.some((entry) => entry.model === model)) {
    problems.push({ field: 'model', message: PROBLEMS.model });
  }
  if (reasoningEffort && efforts.length > 0 && !efforts.includes(reasoningEffort)) {
    problems.push({ field: 'reasoningEffort', message: PROBLEMS.effort });
  }
  if (config.autoDelete && !catalog.canDelete) {
    problems.push({ field: 'autoDelete', message: PROBLEMS.cannotDelete });
  }
  return problems;
}

/** What is allowed, and still will not do what the user wants. */
export function warningAbout({ reasoningEffort = '' }: ModelChoice): string | null {
  return /^(off|none)$/i.test(reasoningEffort) ? NOTICES.effortOff : null;
}

export interface ModelChoice {
  provider?: string;
  model?: string;
  reasoningEffort?: string;
}

/** Names the model in full, so that a catch is continued on it even after DSH's default has changed. */
export function chooseModel(config: ScoutConfig, catalog: ModelCatalog): ModelChoice {
  const entry = modelOf(config, catalog);
  const { defaultModel } = catalog;
  // DSH's default effort is for its default model alone.
  const isUsual = !entry || (entry.provider === defaultModel?.provider && entry.model === defaultModel.model);
  const effort = config.reasoningEffort || (isUsual ? defaultModel?.reasoningEffort : undefined);
  return {
    provider: entry?.provider,
    model: entry?.model,
    reasoningEffort: entry?.efforts.length === 0 ? undefined : effort,
  };
}

function modelOf(
  { provider, model }: ScoutConfig,
  { models, defaultModel }: ModelCatalog,
): ModelCatalog['models'][number] | undefined {
  const fitting = models.filter(
    (entry) => (!provider || entry.provider === provider) && (!model || entry.model === model),
  );
  const usual = fitting.find(
    (entry) => entry.provider === defaultModel?.provider && entry.model === defaultModel.model,
  );
  return usual ?? (provider || model ? fitting[0] : undefined);
}
