import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import type { Clock } from '../platform/clock';
import { CodedError, messageOf, needOf } from '../platform/errors';
import { type Disposable, Emitter, type Log } from '../platform/events';
import type { McpTraits } from '../platform/mcp-traits';
import { parseAction } from './actions';
import { CardActions } from './card-actions';
import { Cards } from './cards';
import { selfCheck } from './classifier/self-check';
import { Cleanup } from './cleanup';
import { type Consent, Deletions } from './deletions';
import type { ScoutDispatcher } from './dispatcher';
import { FolderContents } from './folder-contents';
import type { ProbeFolder } from './folder/probe-folder';
import { Planner } from './planner';
import { type Environment, Preparation } from './preparation';
import { RunControl } from './run-control';
import { SettingsError } from './settings';
import { NO_TOTALS } from './tally';
import { callTool, describeTools } from './tools';
import type { Action, Extras, Reply, ScoutState } from './wire';

export interface ScoutOptions extends Environment {
  clock: Clock;
  log: Log;
}

/**
 * Actions that spend or delete wait their turn in one queue. Those that save or stop something (hold, release,
 * Keep, pause, force stop) take effect at once, whatever the queue is waiting for.
 */
export class Scout implements ScoutDispatcher {
  private readonly queue = pLimit(1);
  private readonly changes = new Emitter();
  private readonly preparation: Preparation;
  private readonly cards: Cards;
  private readonly cardActions: CardActions;
  private readonly cleanup: Cleanup;
  private readonly deletions: Deletions;
  private readonly planner: Planner;
  private readonly control: RunControl;
  private contents?: FolderContents;
  private followed?: ProbeFolder;
  private revision = 0;
  private disposed = false;

  constructor(private readonly options: ScoutOptions) {
    this.preparation = new Preparation(options);
    this.cards = new Cards(options);
    this.cardActions = new CardActions(this.cards, this.queue);
    this.cleanup = new Cleanup(options.runtime, this.cards, options.log);
    const { cards, cleanup, preparation, queue } = this;
    this.deletions = new Deletions({
      cards,
      cleanup,
      preparation,
      queue,
      currentFolder: () => this.contents?.folder,
    });
    this.planner = new Planner(preparation, options.clock);
    this.control = new RunControl(cards, queue, this.planner);
    this.cards.placeFreed.on(() => this.changed());
    this.cards.removed.on(() => this.changed());
    this.cards.changed.on((attempt) => {
      if (!this.disposed) this.cleanup.deleteIfDue(attempt, this.queue);
      this.changed();
    });
  }

  state(): ScoutState {
    const { contents } = this;
    const { run } = this.control;
    if (!this.disposed) contents?.countIfDue();
    const attempts = this.cards.all.map((attempt) => attempt.view());
    const { totals, comparison = null, warning = null } = run?.summary() ?? {};
    const earlier = { ...NO_TOTALS, kept: attempts.filter((attempt) => attempt.protected).length };
    const { judged, caught, ...tally } = totals ?? earlier;
    return {
      revision: this.revision,
      now: this.options.clock.now(),
      running: run?.isRunning ?? false,
      paused: Boolean(run?.pausedBy),
      pausedBy: run?.pausedBy ?? null,
      config: run?.config ?? this.preparation.settings,
      settingsChanged: !!run?.pausedBy && !isDeepStrictEqual(run.config, this.preparation.settings),
      folder: contents?.folder.path ?? null,
      purpose: run?.goal.purpose ?? 'search',
      planned: run ? { probes: run.goal.probes, tokens: run.expectedTokens } : null,
      launched: run?.launched ?? 0,
      active: attempts.filter(({ live }) => live).length,
      tokens: run?.tokens ?? 0,
      ...tally,
      lastError: contents?.error ?? run?.lastError?.error ?? null,
      needsSetUp: !contents?.error && run?.lastError?.needs !== undefined,
      warning,
      comparison,
      orphans: contents?.orphans ?? 0,
      busyElsewhere: contents?.busyElsewhere ?? false,
      catalog: this.preparation.catalog,
      attempts,
    };
  }

  /** A deletion waits for `consent`, where that is given. */
  async dispatch(input: unknown, consent?: Consent): Promise<Reply> {
    try {
      const extras = await this.perform(parseAction(input), consent);
      this.changed();
      return { ...this.state(), ...extras };
    } catch (error) {
      this.changed();
      const code = error instanceof CodedError ? error.code : 'tool-internal';
      const problems = error instanceof SettingsError ? error.problems : [];
      return {
        error: messageOf(error),
        code,
        problems,
        needsSetUp: needOf(error) !== undefined,
        state: this.state(),
      };
    }
  }

  tools(): (ToolDescription & McpTraits)[] {
    return this.preparation.settings.allowAgentControl ? describeTools() : [];
  }

  callTool(name: string, args: unknown): Promise<ToolResult> {
    return callTool(this, name, args);
  }

  onDidChange(listener: () => void): Disposable {
    return this.changes.on(listener);
  }

  async editableProfile(folder = this.preparation.settings.folder): Promise<string> {
    return (await this.preparation.requireFolder(folder)).editableProfile();
  }

  /**
   * Turns to the folder in the settings when that has changed, unless a run that can go on is using another.
   * Otherwise the folder that `start` named stays the one that is swept.
   */
  async followSettings(): Promise<void> {
    const folder = await this.preparation.folderAt(this.preparation.settings.folder);
    if (typeof folder === 'string' || this.control.run?.canGoOn) return;
    const hasChanged = folder !== this.followed;
    this.followed = folder;
    await (hasChanged ? this.turnTo(folder) : this.contents?.survey());
  }

  /** Resolves once every deletion and start that was asked for so far is done. */
  idle(): Promise<void> {
    return this.queue(() => undefined);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.control.close();
    await Promise.all(
      this.cards.all.map(async (attempt) => {
        await attempt.drained();
        attempt.fade.dispose();
        await attempt.keep.close();
        const { isUnsaved, error = '' } = attempt.keep;
        if (isUnsaved) this.options.log(`The Keep of ${attempt.plan.id} was not saved. ${error}`);
      }),
    );
    await this.preparation.written();
  }

  private async perform(action: Action, consent?: Consent): Promise<Extras | undefined> {
    const { cardActions, control } = this;
    switch (action.action) {
      case 'hold':
      case 'release':
        return { review: cardActions.review(action) };
      case 'conversation':
        return { conversation: cardActions.conversation(action.id) };
      case 'self-check': {
        const { config, folder } = await this.preparation.check(action.config);
        const stamp = await folder.stamp();
        const criteria = { phrases: await folder.phrases(), thresholds: config };
        return { selfCheck: { ...selfCheck(criteria, await folder.samples.all()), stamp } };
      }
      case 'forecast':
        return { forecast: await this.planner.forecast(action.config, control.run) };
      case 'refresh':
        await this.followSettings();
        await this.preparation.askCatalog();
        break;
      case 'start':
        await control.start('search', action.config, (folder) => this.turnTo(folder));
        break;
      case 'record-baseline':
        await control.start('baseline', action.config, (folder) => this.turnTo(folder));
        break;
      case 'resume':
        await control.resume();
        break;
      case 'follow-up':
        await control.followUp(action.id, action.text);
        break;
      case 'pause':
        control.pause();
        break;
      case 'force-stop':
        control.forceStop();
        break;
      case 'protect':
      case 'unprotect':
        await cardActions.setKept(action.id, action.action === 'protect');
        break;
      case 'rename':
        await cardActions.rename(action.id, action.title);
        break;
      case 'label':
        await cardActions.label(action.id, action.label);
        break;
      case 'remove-label':
        await cardActions.removeLabel(await this.planner.baselineFor(action.config), action.id);
        break;
      case 'clear':
      case 'delete-all':
      case 'reap':
        await this.deletions.perform(action, consent);
    }
    return undefined;
  }

  private async turnTo(folder: ProbeFolder): Promise<void> {
    const { cards, cleanup, options } = this;
    if (this.contents?.folder !== folder) {
      this.contents = new FolderContents(folder, {
        ...options,
        cards,
        cleanup,
        onChange: () => this.changed(),
      });
    }
    await this.contents.survey();
  }

  private changed(): void {
    this.revision++;
    this.changes.emit();
  }
}
