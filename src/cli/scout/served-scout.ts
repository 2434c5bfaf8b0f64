import pLimit from 'p-limit';
import { systemClock } from '../../platform/clock';
import { type CodedError, toCodedError } from '../../platform/errors';
import { isRecord } from '../../platform/records';
import type { ScoutDispatcher } from '../../scout/dispatcher';
import { Scout, type ScoutOptions } from '../../scout/scout';
import { callTool } from '../../scout/tools';
import type { Action } from '../../scout/wire';
import { describeSource, readSettings, type Settings, userFiles } from './settings-file';

/** These stop, save or show something. They neither spend nor delete, so they work whatever the settings are. */
const ALWAYS_ALLOWED = new Set<unknown>([
  ...(['pause', 'force-stop', 'hold', 'release', 'protect'] satisfies Action['action'][]),
  ...(['rename', 'label', 'conversation'] satisfies Action['action'][]),
]);

/** The Scout of `tower serve`. It reads its settings at each use, so an edit needs no restart. */
export class ServedScout {
  private readonly scout: Scout;
  private readonly inOrder = pLimit(1);
  /** Those that were last read without a flaw. */
  private values: Settings['values'] = {};
  private flaw?: CodedError;
  private lastSaid?: string;
  private followed?: string;

  constructor(
    private readonly namedFile: string | undefined,
    private readonly options: Omit<ScoutOptions, 'clock' | 'settings'>,
  ) {
    this.scout = new Scout({ ...options, clock: systemClock, settings: () => this.values });
  }

  /** Never rejects. It says which file is in use, or what is wrong with it, whenever that has changed. */
  readSettings(): Promise<void> {
    return this.inOrder(async () => {
      try {
        // Not VS Code's file: a console saves its form there, which must not change what a program's `start` does.
        const [ownFile] = userFiles();
        const settings = await readSettings(this.namedFile, [ownFile]);
        this.values = settings.values;
        this.flaw = undefined;
        this.say(describeSource(settings));
      } catch (error) {
        this.flaw = toCodedError(error);
        this.say(`Scout will start and delete nothing. ${this.flaw.message}`);
      }
    });
  }

  async current(): Promise<ScoutDispatcher> {
    await this.readSettings();
    if (this.flaw) return refusing(this.scout, this.flaw, this.followed !== undefined);
    await this.inOrder(async () => {
      const folder = JSON.stringify(this.values.folder ?? null);
      if (folder !== this.followed) await this.scout.followSettings();
      this.followed = folder;
    });
    return this.scout;
  }

  dispose(): Promise<void> {
    return this.scout.dispose();
  }

  private say(line: string): void {
    if (line !== this.lastSaid) this.options.log(line);
    this.lastSaid = line;
  }
}

/** Until the settings have named a folder, there are no cards to act on. */
function refusing(scout: Scout, { code, message }: CodedError, hasFolder: boolean): ScoutDispatcher {
  const dispatcher: ScoutDispatcher = {
    state: () => ({ ...scout.state(), lastError: message, needsSetUp: false }),
    dispatch: async (action) =>
      hasFolder && isRecord(action) && ALWAYS_ALLOWED.has(action.action)
        ? scout.dispatch(action)
        : { error: message, code, problems: [], needsSetUp: false, state: dispatcher.state() },
    tools: () => scout.tools(),
    callTool: (name, args) => callTool(dispatcher, name, args),
    onDidChange: (listener) => scout.onDidChange(listener),
    dispose: () => scout.dispose(),
  };
  return dispatcher;
}
