import { estimateTokens } from './attempt/token-meter';
import { READ_CHARS } from './baseline/baseline';
import type { Instructions } from './folder/instructions';
import { BASELINE_PROBES, MOST_BASELINE_LAUNCHES } from './goals/recording';
import type { Run } from './run';
import type { Forecast, ScoutConfig } from './wire';

/** What a discarded probe streams: its way to a verdict, and then the fade at some 50 tokens a second. */
const DISCARDED_TOKENS = 220;
/** What DSH adds to the prompt of a conversation without tools. */
const SYSTEM_PROMPT_TOKENS = 180;
const ENOUGH_TO_MEASURE = 5;
const DECISIVE_FOR_COST = ['prompt', 'provider', 'model', 'reasoningEffort', 'detector'] as const;

/** The tokens that a search is expected to spend. The latest run tells best, if it was a like one. */
export function costOfSearch(config: ScoutConfig, instructions: Instructions, latest?: Run): Forecast['run'] {
  const measured = latest && tokensPerProbe(latest, config);
  const each = measured ?? promptTokens(config, instructions) + DISCARDED_TOKENS;
  const tokens = Math.min(Math.round(config.maxProbes * each), config.maxTokens ?? Infinity);
  return { probes: config.maxProbes, tokens, isMeasured: measured !== undefined };
}

/** Not cut to `maxTokens`, so that it shows where that limit would stop the recording short. */
export function costOfRecording(config: ScoutConfig, instructions: Instructions): Forecast['recording'] {
  const tokens = BASELINE_PROBES * (promptTokens(config, instructions) + estimateTokens(READ_CHARS));
  return { probes: BASELINE_PROBES, mostProbes: MOST_BASELINE_LAUNCHES, tokens };
}

function promptTokens({ prompt }: ScoutConfig, { bytes }: Instructions): number {
  return SYSTEM_PROMPT_TOKENS + estimateTokens(Buffer.byteLength(prompt) + bytes);
}

function tokensPerProbe(run: Run, config: ScoutConfig): number | undefined {
  const isAlike = DECISIVE_FOR_COST.every((field) => run.config[field] === config[field]);
  if (!isAlike || run.goal.purpose !== 'search') return undefined;
  const { kept, discarded, pending } = run.summary().totals;
  return pending === 0 && kept + discarded >= ENOUGH_TO_MEASURE ? run.tokens / (kept + discarded) : undefined;
}
