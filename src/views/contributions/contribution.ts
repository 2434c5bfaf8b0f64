import type { BlockerCode } from '../../tower/gates/table/index';
import type { MissionStatus } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import type { AgentView } from '../../tower/queries/results';
import type { MenuEntry, RowMenuSection } from './menus';

/** One row of the table of commands. */
export interface Contribution {
  /** In English. Its translation is in `l10n/zh-cn/commands.json`. */
  title: string;
  /** Replaces the title where the command is offered as a next step, as in a notification. */
  buttonTitle?: string;
  /** The name of a codicon. */
  icon?: string;
  /** Lets a tree's row list the command in its menu, in this section. */
  rowMenu?: RowMenuSection;
  /** Lets a tree's row show the command's icon as a button. */
  rowButton?: true;
  /** Its entries in all other menus. */
  menus?: MenuEntry[];
  /** A `when` clause. The command is greyed out while it is false. */
  enablement?: string;
  inPalette?: false;
  /** False for a command that only our own rows and buttons run. */
  inManifest?: false;
  /** False for a command that also runs in Restricted Mode. */
  needsTrust?: false;
}

export interface MissionContribution extends Contribution {
  rowMenu: RowMenuSection;
  /** Whether the command is in this mission's menu, and the mission in the list that the command asks from. */
  applies: (facts: MissionFacts) => boolean;
  /** It goes by the worktree's files, so it first offers to save those that are unsaved in an editor. */
  savesFirst?: true;
}

/** A mission's summary, with the answers that several commands need. */
export interface MissionFacts extends MissionSummary {
  is: (...statuses: MissionStatus[]) => boolean;
  fails: (code: BlockerCode) => boolean;
  isOpen: boolean;
  hasWorktree: boolean;
  /** It is open and has a worktree. */
  isStarted: boolean;
  isBuild: boolean;
  hasOpenTask: boolean;
  hasSetupFailed: boolean;
  /** Its agents that have not retired. */
  serving: AgentView[];
  worker: AgentView | undefined;
  /** It has a pull request, or `merge.via` asks for one. */
  goesByPullRequest: boolean;
  /** Its worker is a person. */
  isByHand: boolean;
  /** One of its agents is starting or running. */
  isAtWork: boolean;
}
