import type { StoringRuntime } from '../agents/runtime';
import { type Instructions, readInstructions } from './folder/instructions';
import { locateFolder } from './folder/location';
import { ProbeFolder } from './folder/probe-folder';
import { checkSettings, chooseModel, SettingsError } from './settings';
import type { BaselineKey, ModelCatalog, Overrides, ScoutConfig } from './wire';

export interface Environment {
  runtime: StoringRuntime;
  /** The user's `scout.*` settings as they are now, unchecked. */
  settings: () => Record<string, unknown>;
  workspaceFolders: () => readonly string[];
}

/** Turns settings into what a run needs, or into the list of what is wrong with them. */
export class Preparation {
  catalog: ModelCatalog | null = null;
  private readonly folders = new Map<string, ProbeFolder>();

  constructor(private readonly environment: Environment) {}

  /** The user's settings, with a default in place of any that is wrong. */
  get settings(): ScoutConfig {
    return checkSettings(this.environment.settings()).config;
  }

  async askCatalog(): Promise<ModelCatalog> {
    return (this.catalog = await this.environment.runtime.catalog());
  }

  /** The folder that a setting names, or why it will not do. */
  async folderAt(setting: string): Promise<ProbeFolder | string> {
    const { runtime, workspaceFolders } = this.environment;
    const place = await locateFolder(setting, {
      dshHome: runtime.home,
      workspaceFolders: workspaceFolders(),
    });
    if ('problem' in place) return place.problem;
    const folder = this.folders.get(place.path) ?? new ProbeFolder(place.path);
    this.folders.set(place.path, folder);
    return folder;
  }

  /** As `folderAt`, and rejects where it will not do. */
  async requireFolder(setting: string): Promise<ProbeFolder> {
    const folder = await this.folderAt(setting);
    if (typeof folder === 'string') throw new SettingsError([{ field: 'folder', message: folder }]);
    return folder;
  }

  async check(overrides: Overrides = {}): Promise<{ config: ScoutConfig; folder: ProbeFolder }> {
    const { config, problems } = checkSettings({ ...this.environment.settings(), ...overrides });
    const folder = await this.folderAt(config.folder);
    if (typeof folder === 'string') {
      throw new SettingsError([...problems, { field: 'folder', message: folder }]);
    }
    if (problems.length > 0) throw new SettingsError(problems);
    return { config, folder };
  }

  instructionsIn(folder: ProbeFolder): Promise<Instructions> {
    return readInstructions(folder.path, this.environment.runtime.home);
  }

  async baselineKey(config: ScoutConfig, folder: ProbeFolder, catalog: ModelCatalog): Promise<BaselineKey> {
    const { defaultModel, release } = catalog;
    const chosen = chooseModel(config, catalog);
    return {
      provider: chosen.provider ?? (config.provider || (defaultModel?.provider ?? '')),
      model: chosen.model ?? (config.model || (defaultModel?.model ?? '')),
      reasoningEffort: chosen.reasoningEffort ?? '',
      prompt: config.prompt,
      release,
      instructions: (await this.instructionsIn(folder)).digest,
    };
  }

  /** Resolves once every probe that was recorded is on disk. */
  async written(): Promise<void> {
    await Promise.all([...this.folders.values()].map(({ baselines }) => baselines.written()));
  }
}
