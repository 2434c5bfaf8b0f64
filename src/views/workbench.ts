import type * as vscode from 'vscode';
import type { Runtimes } from '../agents/runtimes';
import type { Log } from '../platform/events';

/** What activation hands to each feature of the editor. */
export interface Workbench {
  readonly context: vscode.ExtensionContext;
  readonly log: Log;
  readonly runtimes: Runtimes;
  /** Registers a command for the life of the extension. What it throws is shown to the user as plain text. */
  readonly command: (id: string, run: (...args: unknown[]) => unknown) => void;
}
