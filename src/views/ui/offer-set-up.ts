import * as vscode from 'vscode';
import { commandFor, execute } from './commands';
import { inert } from './plain-text';

/** Shows an error that Set Up DSH can fix, with a button for it. */
export function offerSetUp(message: string): void {
  const setUp = commandFor('setUpDsh', {}).title;
  void vscode.window
    .showErrorMessage(inert(message), setUp)
    .then((choice) => (choice ? execute('tower.setUpDsh') : undefined));
}
