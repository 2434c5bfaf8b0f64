import * as vscode from 'vscode';
import { whenAborted } from '../../platform/events';
import type { OnProgress, Waiter } from '../../platform/waiting';
import { oneLine } from '../ui/plain-text';

/** For a call that shows no progress of its own. If it has to wait, a notification says why, and can cancel it. */
export async function showingWaits<T>({ signal }: Waiter, call: (waiter: Waiter) => Promise<T>): Promise<T> {
  const [cancel, over] = [new AbortController(), new AbortController()];
  const stopListening = whenAborted(signal, () => cancel.abort());
  let shown: Promise<vscode.Progress<{ message: string }>> | undefined;
  const show = (): NonNullable<typeof shown> =>
    new Promise((resolve) => {
      const options = { location: vscode.ProgressLocation.Notification, title: 'Tower', cancellable: true };
      void vscode.window.withProgress(options, (progress, token) => {
        token.onCancellationRequested(() => cancel.abort());
        resolve(progress);
        return new Promise<void>((close) => whenAborted(over.signal, close));
      });
    });
  const onProgress: OnProgress = (text, kind) => {
    if (kind === 'wait') shown ??= show();
    void shown?.then((progress) => progress.report({ message: oneLine(text) }));
  };
  try {
    return await call({ signal: cancel.signal, onProgress });
  } finally {
    stopListening();
    over.abort();
  }
}
