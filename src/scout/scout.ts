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
import type { ScoutDispatcher } from './dispatcher';
import { FolderContents } from './folder-contents';
import type { ProbeFolder } from './folder/probe-folder';
import { NOTICES } from './messages';
import { type Environment, Preparation } from './preparation';
import { RunControl } from './run-control';
import { SettingsError } from './settings';
import { NO_SCORES } from './tally';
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
    this.control = new RunControl(this.cards, this.queue, this.preparation);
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
    return {
      revision: this.revision,
      now: this.options.clock.now(),
      running: run?.isRunning ?? false,
      paused: Boolean(run?.pausedBy),
      pausedBy: run?.pausedBy ?? null,
      config: run?.config ?? this.preparation.settings,
      settingsChanged: !!run?.pausedBy && !isDeepStrictEqual(run.config, this.preparation.settings),
      folder: contents?.folder.path ?? null,
      launched: run?.launched ?? 0,
      active: attempts.filter(({ live }) => live).length,
      kept: attempts.filter((attempt) => attempt.protected).length,
      tokens: run?.tokens ?? 0,
      ...(run?.scores ?? NO_SCORES),
      lastError: contents?.error ?? run?.lastError?.error ?? null,
      needsSetUp: !contents?.error && run?.lastError?.needs !== undefined,
      orphans: contents?.orphans ?? 0,
      busyElsewhere: contents?.busyElsewhere ?? false,
      catalog: this.preparation.catalog,
      attempts,
    };
  }

  async dispatch(input: unknown): Promise<Reply> {
    try {
      const extras = await this.perform(parseAction(input));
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

  async editableProfile(): Promise<string> {
    const folder = await this.preparation.folderAt(this.preparation.settings.folder);
    if (typeof folder === 'string') throw new SettingsError([{ field: 'folder', message: folder }]);
    return folder.editableProfile();
  }

  /**
   * Turns to the folder in the settings when that has changed, unless a run that can go on is using another.
   * Otherwise the folder that `start` named stays the one that is swept.
   */
  async followSettings(): Promise<void> {
    const folder = await this.preparation.folderAt(this.preparation.settings.folder);
    const { run } = this.control;
    const canGoOn = run && (run.isRunning || (run.pausedBy !== null && run.pausedBy !== 'cap'));
    if (typeof folder === 'string' || canGoOn) return;
    const hasChanged = folder !== this.followed;
    this.followed = folder;
    await (hasChanged ? this.turnTo(folder) : this.contents?.survey());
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
  }

  private async perform(action: Action): Promise<Extras | undefined> {
    const { cardActions, control } = this;
    switch (action.action) {
      case 'hold':
      case 'release':
        return { review: cardActions.review(action) };
      case 'conversation':
        return { conversation: cardActions.conversation(action.id) };
      case 'self-check': {
        const { folder, criteria } = await this.preparation.prepare(action.config);
        return { selfCheck: selfCheck(criteria, await folder.samples.all()) };
      }
      case 'refresh':
        await this.followSettings();
        await this.preparation.askCatalog();
        break;
      case 'start':
        await control.start(action.config, (folder) => this.turnTo(folder));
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
      case 'clear':
      case 'delete-all':
      case 'reap':
        await this.delete(action.action);
    }
    return undefined;
  }

  private delete(extent: 'clear' | 'delete-all' | 'reap'): Promise<void> {
    const folder = this.contents?.folder;
    if (!folder) throw new CodedError('config-invalid', NOTICES.noFolder);
    // Only what had finished when the user asked, however long the queue then takes.
    const finished = this.cards.all.filter(
      ({ isLive, plan }) =>
        !isLive && (extent === 'clear' || (extent === 'delete-all' && plan.folder === folder)),
    );
    return this.queue(async () => {
      if (finished.some(({ isDeletable }) => isDeletable)) await this.requireDeletion();
      await this.cleanup.deleteCards(finished);
      if (extent !== 'clear') await this.cleanup.deleteOrphans(folder, () => this.requireDeletion());
    });
  }

  /** It may start DSH, so it is asked only when there is something to delete. */
  private async requireDeletion(): Promise<void> {
    const { canDelete } = this.preparation.catalog ?? (await this.preparation.askCatalog());
    if (!canDelete) throw new CodedError('invalid-transition', NOTICES.cannotDelete);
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
