import type * as vscode from 'vscode';
import type { Runtimes } from '../agents/runtimes';
import type { Log } from '../platform/events';
import type { MissionChoice, PickedMission } from './missions/pick';
import type { OpenRepository } from './repositories/open-repository';
import type { Repositories } from './repositories/repositories';

/** What activation hands to each feature of the editor. */
export interface Workbench {
  readonly context: vscode.ExtensionContext;
  readonly log: Log;
  readonly runtimes: Runtimes;
  /** Empty in Restricted Mode. */
  readonly repositories: Repositories;
  /**
   * Registers a command for the life of the extension. What it throws is shown as plain text, with the next
   * step. In Restricted Mode, a Tower command explains itself and does not run.
   */
  readonly command: (id: string, run: (...args: unknown[]) => unknown) => void;
  /** The mission that a command's first argument names. Without one it asks, or says that none fits. */
  readonly pickMission: (argument: unknown, choice: MissionChoice) => Promise<PickedMission | undefined>;
  readonly runPlan: (repository: OpenRepository, missionIds?: string[]) => Promise<void>;
}
