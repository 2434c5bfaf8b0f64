import type * as vscode from 'vscode';
import type { Runtimes } from '../../agents/runtimes';
import type { Log } from '../../platform/events';
import type { CommandId } from '../contributions/commands';
import type { MissionChoice, PickedMission } from '../missions/pick';
import type { OpenRepository } from '../repositories/open-repository';
import type { Repositories } from '../repositories/repositories';
import type { PanelType } from '../ui/panels';
import type { Handler } from './run-command';

export type Restorer = (panel: vscode.WebviewPanel, saved: unknown) => void | Promise<void>;

/** What each feature of the editor works with. */
export interface Workbench {
  readonly context: vscode.ExtensionContext;
  readonly log: Log;
  readonly runtimes: Runtimes;
  /** Empty in Restricted Mode. */
  readonly repositories: Repositories;
  /**
   * Gives a command of the table its handler. What that throws is shown as plain text, with the next step.
   * In Restricted Mode, a command explains itself and does not run.
   */
  readonly command: (id: CommandId, handler: Handler) => void;
  /** Says how a tab comes back after a reload. */
  readonly panel: (type: PanelType, restore: Restorer) => void;
  /** The mission that a command's first argument names. Without one it asks, or says that none fits. */
  readonly pickMission: (argument: unknown, choice: MissionChoice) => Promise<PickedMission | undefined>;
  readonly runPlan: (repository: OpenRepository, missionIds?: string[]) => Promise<void>;
}
