import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { type CommandId, COMMANDS } from '../contributions/commands';
import { showError } from '../ui/errors';
import { targetOf } from '../ui/target';
import { askForTrust } from '../ui/trust';

export type Handler = (...args: unknown[]) => unknown;

export async function runCommand(
  id: CommandId,
  run: () => unknown,
  argument: unknown,
  log: Log,
): Promise<void> {
  try {
    if (vscode.workspace.isTrusted || COMMANDS[id].needsTrust === false) await run();
    else void askForTrust();
  } catch (error) {
    log(`${id}: ${messageOf(error)}`);
    showError(error, targetOf(argument));
  }
}
