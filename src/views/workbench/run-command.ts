import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { showError } from '../ui/errors';
import { targetOf } from '../ui/target';
import { askForTrust } from '../ui/trust';

const NEEDS_NO_TRUST = /^tower\.(showLog|getStarted)$/;

export type Handler = (...args: unknown[]) => unknown;

export async function runCommand(id: string, run: () => unknown, argument: unknown, log: Log): Promise<void> {
  try {
    if (vscode.workspace.isTrusted || NEEDS_NO_TRUST.test(id)) await run();
    else void askForTrust();
  } catch (error) {
    log(`${id}: ${messageOf(error)}`);
    showError(error, targetOf(argument));
  }
}
