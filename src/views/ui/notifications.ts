import * as vscode from 'vscode';
import { headAndTail } from '../../platform/text';
import type { CommandName } from '../contributions/commands';
import { commandFor, execute, type OwnCommand } from './commands';
import { inert } from './plain-text';
import { type Target, targetOf } from './target';

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notification whose text is inert and whose buttons run commands. It does not wait for an answer. */
export function tell(
  level: keyof typeof SHOW,
  text: string,
  commands: CommandName[] = [],
  target: Target = {},
): void {
  offer(
    level,
    text,
    commands.map((name) => commandFor(name, target)),
  );
}

/** The same, for buttons that each have a target of their own. */
export function offer(level: keyof typeof SHOW, text: string, buttons: OwnCommand[]): void {
  void SHOW[level](inert(headAndTail(text, 900)), ...buttons).then(
    (chosen) => chosen && execute(chosen.command, targetOf(chosen.arguments?.[0])),
  );
}

/** What an operation that succeeded has to add, if anything. */
export function tellWarnings(warnings: readonly string[], commands?: CommandName[], target?: Target): void {
  if (warnings.length > 0) tell('warning', warnings.join(' '), commands, target);
}

/** Asks in a modal dialog, for what is hard to take back. */
export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return (await choose(question, detail, button)) === button;
}

/** The same with several buttons. Resolves to the one that was pressed. */
export async function choose(
  question: string,
  detail: string,
  ...buttons: string[]
): Promise<string | undefined> {
  const options = { modal: true, detail: inert(headAndTail(detail, 2000)) };
  return vscode.window.showWarningMessage(inert(question), options, ...buttons);
}
