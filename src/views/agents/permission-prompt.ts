import * as vscode from 'vscode';
import { printable } from '../../platform/text';
import type { HostOptions } from '../../tower/crew/hosting';
import { inert } from '../plain-text';

type Request = Parameters<NonNullable<HostOptions['approve']>>[0];

const PATIENCE_MS = 10 * 60_000;
// The editor cuts a notification off at 1000 characters.
const FITS_CHARS = 600;

/** Asks the person at the editor. Closing the question, or leaving it for ten minutes, is a no. */
export function askPermission(request: Request, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    let expired = signal.aborted;
    const expire = (): void => {
      expired = true;
      resolve(false);
    };
    const deadline = setTimeout(expire, PATIENCE_MS);
    signal.addEventListener('abort', expire);
    void ask(request).then((allowed) => {
      clearTimeout(deadline);
      // An extension cannot take a notification back.
      if (allowed && expired) {
        void vscode.window.showInformationMessage(
          vscode.l10n.t('That request had ended, so nothing was allowed.'),
        );
      }
      resolve(allowed && !expired);
    });
  });
}

async function ask({ agent, title, detail }: Request): Promise<boolean> {
  const [allow, deny] = [vscode.l10n.t('Allow Once'), vscode.l10n.t('Deny')];
  const whole = `${title}\n${detail}`;
  const question = (text: string): string =>
    vscode.l10n.t('{0} asks for permission. {1}', agent, inert(text));
  if (whole.length <= FITS_CHARS)
    return (await vscode.window.showWarningMessage(question(whole), allow, deny)) === allow;

  // Nobody should allow what they could not read to its end.
  const review = vscode.l10n.t('Review…');
  const start = question(`${whole.slice(0, FITS_CHARS / 3)}…`);
  if ((await vscode.window.showWarningMessage(start, review, deny)) !== review) return false;
  const options = { modal: true, detail: printable(whole) };
  return (
    (await vscode.window.showWarningMessage(vscode.l10n.t('Allow this once?'), options, allow)) === allow
  );
}
