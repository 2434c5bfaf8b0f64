import * as vscode from 'vscode';
import { inert } from './plain-text';

/** Runs long work behind a notification with Cancel. Undefined where the person cancelled. */
export async function cancellably<T>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
): Promise<{ value: T } | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    try {
      const value = await work(cancel.signal, (message) => progress.report({ message: inert(message) }));
      return cancel.signal.aborted ? undefined : { value };
    } catch (error) {
      if (cancel.signal.aborted) return undefined;
      throw error;
    }
  });
}
