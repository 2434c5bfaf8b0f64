// The table of commands, and the types that follow from it. Activation loads it, so it imports only data.
import type { Contribution } from './contribution';
import { GENERAL_COMMANDS, SCOUT_COMMANDS } from './general-commands';
import { MISSION_COMMANDS } from './mission-commands';

const TOWER_COMMANDS = { ...GENERAL_COMMANDS, ...MISSION_COMMANDS };

/** A command of Tower's, by its name after `tower.`. */
export type CommandName = keyof typeof TOWER_COMMANDS;
export type MissionCommand = keyof typeof MISSION_COMMANDS;
export type CommandId = `tower.${CommandName}` | `scout.${keyof typeof SCOUT_COMMANDS}`;

type CommandWith<Trait extends keyof Contribution> = {
  [Name in CommandName]: Trait extends keyof (typeof TOWER_COMMANDS)[Name] ? Name : never;
}[CommandName];
export type RowMenuCommand = CommandWith<'rowMenu'>;
export type RowButtonCommand = CommandWith<'rowButton'>;

function byId(prefix: string, rows: Record<string, Contribution>): [string, Contribution][] {
  return Object.entries(rows).map(([name, row]) => [`${prefix}.${name}`, row]);
}

export const COMMANDS = Object.fromEntries([
  ...byId('tower', TOWER_COMMANDS),
  ...byId('scout', SCOUT_COMMANDS),
]) as Record<CommandId, Contribution>;

export const COMMAND_IDS = Object.keys(COMMANDS) as CommandId[];
