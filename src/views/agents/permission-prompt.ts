import * as vscode from 'vscode';
import { printable } from '../../platform/text';
import type { HostOptions } from '../../tower/crew/hosting';
import { inert } from '../ui/plain-text';

type Request = Parameters<NonNullable<HostOptions['approve']>>[0];

const PATIENCE_MS = 10 * 60_000;
// The editor cuts a notification off at 1000 characters.
const FITS_CHARS = 600;

/** Asks the person at the editor. Closing the question, or leaving it for ten minutes, is a no. */
export async function askPermission(request: Request, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return false;
  const reminder = showReminder(request.agent);
  let deadline: NodeJS.Timeout | undefined;
  let isOver = false;
  try {
    return await new Promise((resolve) => {
      deadline = setTimeout(resolve, PATIENCE_MS, false);
      signal.addEventListener('abort', () => resolve(false));
      void ask(request).then((allowed) => {
        resolve(allowed);
        // An extension cannot take a notification back.
        if (!allowed || !isOver) return;
        void vscode.window.showInformationMessage(
          vscode.l10n.t('That request had ended, so nothing was allowed.'),
        );
      });
    });
  } finally {
    isOver = true;
    clearTimeout(deadline);
    reminder.dispose();
  }
}

/** The notification slips out of view after some seconds, while the agent goes on waiting. */
function showReminder(agent: string): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  item.text = `$(shield) ${vscode.l10n.t('{0} waits for permission', agent)}`;
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  item.command = 'notifications.showList';
  item.show();
  return item;
}

async function ask({ agent, title, detail }: Request): Promise<boolean> {
  const [allow, deny] = [vscode.l10n.t('Allow Once'), vscode.l10n.t('Deny')];
  // A notification shows a line break as a space, which would change what a command means.
  const line = `${title}\n${detail}`.trim().replace(/\r\n?|\n/g, ' ⏎ ');
  const question = (text: string): string =>
    vscode.l10n.t('{0} asks for permission. {1}', agent, inert(text));
  if (line.length <= FITS_CHARS) {
    return (await vscode.window.showWarningMessage(question(line), allow, deny)) === allow;
  }

  // Nobody should allow what they could not read to its end.
  const review = vscode.l10n.t('Review…');
  const start = question(`${line.slice(0, FITS_CHARS / 3)}…`);
  if ((await vscode.window.showWarningMessage(start, review, deny)) !== review) return false;
  const options = { modal: true, detail: printable(`${title}\n\n${detail}`) };
  return (
    (await vscode.window.showWarningMessage(vscode.l10n.t('Allow this once?'), options, allow)) === allow
  );
}
