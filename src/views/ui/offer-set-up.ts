import * as vscode from 'vscode';
import { SET_UP_COMMAND } from '../../agents/dsh/advice';
import { commandFor, execute } from './commands';
import { inert } from './plain-text';

/** Shows an error that Set Up DSH can fix, with a button for it. Returns false, showing nothing, for any other. */
export function offerSetUp(message: string): boolean {
  if (!message.includes(SET_UP_COMMAND)) return false;
  const setUp = commandFor('setUpDsh', {}).title;
  void vscode.window
    .showErrorMessage(inert(message), setUp)
    .then((choice) => (choice ? execute('tower.setUpDsh') : undefined));
  return true;
}
