import * as vscode from 'vscode';
import { type CommandId, type CommandName, COMMANDS } from '../contributions/commands';
import type { ViewName } from '../contributions/menus';
import type { Target } from './target';

/** What a click on a row or a button runs. */
export interface OwnCommand extends vscode.Command {
  command: CommandId;
}

/** `executeCommand` for this extension's own commands, so that the compiler checks the id. */
export async function execute(id: CommandId | `tower.${ViewName}.focus`, target?: Target): Promise<void> {
  await vscode.commands.executeCommand(id, target);
}

/** A command as a next step to offer. */
export function commandFor(name: CommandName, target: Target): OwnCommand {
  const command = `tower.${name}` as const;
  const { title, buttonTitle = title } = COMMANDS[command];
  return { title: vscode.l10n.t(buttonTitle), command, arguments: [target] };
}

/** A command with the title and the icon that it has in the palette and the tree. */
export function describeCommand(name: CommandName): { name: CommandName; title: string; icon?: string } {
  const { title, icon } = COMMANDS[`tower.${name}`];
  return { name, title: vscode.l10n.t(title), icon };
}
