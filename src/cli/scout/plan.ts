import { CodedError } from '../../platform/errors';
import { PROBLEMS } from '../../scout/messages';
import { checkAgainstCatalog, chooseModel, type ModelChoice } from '../../scout/settings';
import type {
  BaselineKey,
  BaselineView,
  Forecast,
  ModelCatalog,
  Problem,
  Purpose,
  ScoutConfig,
} from '../../scout/wire';
import { commandLine, type GlobalOptions } from '../terminal/command-line';
import { BASELINE_FLAGS, wordsOf, wrongSettings } from './flags';
import type { ScoutSession } from './session';

/** What a run would do and cost. */
export interface Plan
  extends ModelChoice, Pick<ScoutConfig, 'prompt' | 'detector' | 'sensitivity' | 'maxTokens'> {
  purpose: Purpose;
  settingsFile: string | null;
  folder: string;
  probes: number;
  /** With those that replace a recording's failed and empty ones. */
  mostProbes: number;
  tokens: number;
  /** The one that is recorded under these settings already. */
  baseline: BaselineView | null;
  warnings: string[];
}

const KEY_NAMES: Record<keyof BaselineKey, string> = {
  provider: 'provider',
  model: 'model',
  reasoningEffort: 'effort',
  prompt: 'prompt',
  release: 'DSH release',
  instructions: 'AGENTS.md or CLAUDE.md',
};

export async function forecastOf(session: ScoutSession): Promise<Forecast> {
  const { forecast } = await session.act({ action: 'forecast' });
  if (!forecast) throw new CodedError('tool-internal', 'Scout made no forecast.');
  return forecast;
}

/** Starts DSH to learn its models, and spends nothing. Rejects where the settings would not let a run start. */
export async function planRun(session: ScoutSession, purpose: Purpose, global: GlobalOptions): Promise<Plan> {
  const { flags, settingsFile } = session;
  // A wrong setting is told before the wait for DSH.
  await forecastOf(session);
  const { config, catalog } = await session.act({ action: 'refresh' });
  if (!catalog) throw new CodedError('tool-internal', 'DSH listed no models.');
  const problems = checkAgainstCatalog(config, catalog).map((problem) =>
    withChoices(problem, config, catalog),
  );
  if (problems.length > 0) throw wrongSettings(problems, flags, settingsFile);

  const { folder, run, recording, baseline, baselineError, otherBaseline, warning } =
    await forecastOf(session);
  if (purpose === 'search' && config.detector === 'baseline' && !baseline) {
    if (baselineError !== null) throw new CodedError('state-corrupt', baselineError);
    const differences = otherBaseline.map((field) => KEY_NAMES[field]).join(' and ');
    const nearest = differences && ` The nearest one has another ${differences}.`;
    const record = commandLine(['scout', 'baseline', ...wordsOf(flags, BASELINE_FLAGS)], global);
    throw new CodedError('config-invalid', `${PROBLEMS.noBaseline}${nearest}\n${record} records one.`);
  }

  const { prompt, detector, sensitivity, maxTokens } = config;
  const cost =
    purpose === 'baseline' ? recording : { probes: run.probes, mostProbes: run.probes, tokens: run.tokens };
  const warnings = warning === null ? [] : [warning];
  if (cost.tokens >= (maxTokens ?? Infinity)) {
    warnings.push('The token limit is likely to stop it before its last probe.');
  }
  if (purpose === 'baseline' && baseline?.labels.length) {
    warnings.push('Runs will use the new baseline, which does not have the labels of the present one.');
  }
  if (purpose === 'search' && detector === 'phrases' && flags.sensitivity !== undefined) {
    warnings.push('--sensitivity counts only with --detector baseline.');
  }
  return {
    purpose,
    settingsFile,
    folder,
    ...chooseModel(config, catalog),
    prompt,
    detector,
    sensitivity,
    ...cost,
    maxTokens,
    baseline,
    warnings,
  };
}

/** The console has a list to choose from. A terminal must be given it. */
function withChoices({ field, message }: Problem, config: ScoutConfig, catalog: ModelCatalog): Problem {
  const chosen = chooseModel(config, catalog);
  const offered = catalog.models.filter(({ provider }) => !config.provider || provider === config.provider);
  const choices = {
    provider: catalog.models.map(({ provider }) => provider),
    model: offered.map(({ model }) => model),
    reasoningEffort: offered.find(
      ({ provider, model }) => provider === chosen.provider && model === chosen.model,
    )?.efforts,
  }[field];
  return {
    field,
    message: choices?.length
      ? message.replace(/\.$/, () => `: ${[...new Set(choices)].join(', ')}.`)
      : message,
  };
}
