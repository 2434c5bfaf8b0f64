import type { Clock } from '../platform/clock';
import { messageOf } from '../platform/errors';
import { phraseDetector } from './classifier/classifier';
import { costOfRecording, costOfSearch } from './cost';
import type { BaselineFolder } from './folder/baseline-folder';
import { differences, ENOUGH_PROBES } from './folder/baselines';
import { cannotWrite } from './folder/cannot-write';
import type { ProbeFolder } from './folder/probe-folder';
import { Recording } from './goals/recording';
import { Search } from './goals/search';
import { PROBLEMS } from './messages';
import type { Preparation } from './preparation';
import type { Run, RunSetup } from './run';
import { checkAgainstCatalog, chooseModel, SettingsError, warningAbout } from './settings';
import type { BaselineKey, Forecast, Overrides, Purpose, ScoutConfig } from './wire';

type BaselineFacts = Pick<Forecast, 'baseline' | 'baselineError' | 'otherBaseline'>;

const NO_BASELINE: BaselineFacts = { baseline: null, baselineError: null, otherBaseline: [] };

/** Works out what a run would be: its detector, its baseline, its goal and its cost. */
export class Planner {
  constructor(
    private readonly preparation: Preparation,
    private readonly clock: Clock,
  ) {}

  /** Starts no DSH and writes nothing, so the console can ask at every change of its form. */
  async forecast(overrides?: Overrides, latest?: Run): Promise<Forecast> {
    const { config, folder } = await this.preparation.check(overrides);
    const { catalog } = this.preparation;
    const instructions = await this.preparation.instructionsIn(folder);
    return {
      folder: folder.path,
      run: costOfSearch(config, instructions, latest),
      recording: costOfRecording(config, instructions),
      warning: warningAbout(catalog ? chooseModel(config, catalog) : config),
      ...(await this.baselineFacts(config, folder)),
      stamp: await folder.stamp(),
    };
  }

  async setUp(purpose: Purpose, overrides?: Overrides, latest?: Run): Promise<RunSetup> {
    const { config, folder } = await this.preparation.check(overrides);
    const usesPhrases = purpose === 'search' && config.detector === 'phrases';
    const phrases = usesPhrases ? await folder.phrases() : undefined;
    await folder.manifest.loadForWriting();
    const catalog = await this.preparation.askCatalog();
    const problems = checkAgainstCatalog(config, catalog);
    if (problems.length > 0) throw new SettingsError(problems);

    const plan = { folder, model: chooseModel(config, catalog), autoDelete: config.autoDelete };
    const key = await this.preparation.baselineKey(config, folder, catalog);
    const instructions = await this.preparation.instructionsIn(folder);
    if (purpose === 'baseline') {
      const { probes, tokens: expectedTokens } = costOfRecording(config, instructions);
      if ((config.maxTokens ?? Infinity) < (expectedTokens * ENOUGH_PROBES) / probes) {
        throw new SettingsError([{ field: 'maxTokens', message: PROBLEMS.tooLowToRecord }]);
      }
      const baseline = await folder.baselines.begin(key, this.clock.now()).catch((error: unknown) => {
        throw cannotWrite(folder.path, error);
      });
      return { config, expectedTokens, plan: { ...plan, baseline }, goal: new Recording(baseline) };
    }
    const expectedTokens = costOfSearch(config, instructions, latest).tokens;
    if (phrases) {
      const detector = phraseDetector({ phrases, thresholds: config });
      return { config, expectedTokens, plan: { ...plan, detector }, goal: new Search(config.maxProbes) };
    }
    const baseline = await requireBaseline(folder, key);
    const { model, view } = await baseline.fit();
    return {
      config,
      expectedTokens,
      plan: { ...plan, baseline, detector: model.detector(config.sensitivity) },
      goal: new Search(config.maxProbes, { model, falseAlarms: view.falseAlarms[config.sensitivity] }),
    };
  }

  /** DSH or its instruction files may have changed while a run was paused. */
  async fitsItsBaseline({ config, plan }: Run): Promise<boolean> {
    if (!plan.baseline) return true;
    const { provider = '', model = '', reasoningEffort = '' } = plan.model;
    const asLaunched = { ...config, provider, model, reasoningEffort };
    const key = await this.preparation.baselineKey(
      asLaunched,
      plan.folder,
      await this.preparation.askCatalog(),
    );
    return differences(await plan.baseline.description(), key).length === 0;
  }

  /** The baseline that a run with these settings would use. */
  async baselineFor(overrides?: Overrides): Promise<BaselineFolder> {
    const { config, folder } = await this.preparation.check(overrides);
    const catalog = this.preparation.catalog ?? (await this.preparation.askCatalog());
    return requireBaseline(folder, await this.preparation.baselineKey(config, folder, catalog));
  }

  private async baselineFacts(config: ScoutConfig, folder: ProbeFolder): Promise<BaselineFacts> {
    const { baselines } = folder;
    const { catalog } = this.preparation;
    if (!catalog) return NO_BASELINE;
    const key = await this.preparation.baselineKey(config, folder, catalog);
    try {
      const baseline = await baselines.find(key);
      if (baseline) return { ...NO_BASELINE, baseline: (await baseline.fit()).view };
      return { ...NO_BASELINE, otherBaseline: await baselines.nearestDifferences(key) };
    } catch (error) {
      return { ...NO_BASELINE, baselineError: messageOf(error) };
    }
  }
}

async function requireBaseline(folder: ProbeFolder, key: BaselineKey): Promise<BaselineFolder> {
  const baseline = await folder.baselines.find(key);
  if (!baseline) throw new SettingsError([{ field: 'detector', message: PROBLEMS.noBaseline }]);
  return baseline;
}
