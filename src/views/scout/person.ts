import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import type { Consent } from '../../scout/deletions';
import type { Scout } from '../../scout/scout';
import type { Action, Reply } from '../../scout/wire';
import { confirm } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { saveSettings } from './settings';

/** An action that a person takes in the editor: it asks before a deletion, and a run saves its settings. */
export async function actAsPerson(scout: Scout, action: Action): Promise<Reply> {
  const reply = await scout.dispatch(
    action,
    action.action === 'delete-all' ? confirmDeleteAll : confirmFormerlyKept,
  );
  if ((action.action === 'start' || action.action === 'record-baseline') && !('error' in reply)) {
    // The form has no field for this, and only the person may grant it.
    const { allowAgentControl, ...fields } = action.config ?? {};
    saveSettings(fields).catch(warnUnsaved);
  }
  return reply;
}

const confirmDeleteAll: Consent = ({ folder, formerlyKept }) => {
  const detail = vscode.l10n.t(
    'Their conversations are deleted from DSH for good. Kept probes, live probes and your own chats stay.',
  );
  return confirm(
    vscode.l10n.t('Delete every probe in {0}?', folder),
    formerlyKept > 0 ? `${includes(formerlyKept)} ${detail}` : detail,
    vscode.l10n.t('Delete All'),
  );
};

const confirmFormerlyKept: Consent = async ({ formerlyKept }) =>
  formerlyKept === 0 ||
  confirm(
    vscode.l10n.t('Delete these probes from DSH for good?'),
    includes(formerlyKept),
    vscode.l10n.t('Delete'),
  );

function includes(formerlyKept: number): string {
  return formerlyKept === 1
    ? vscode.l10n.t('One of them is a former catch.')
    : vscode.l10n.t('{0} of them are former catches.', formerlyKept);
}

function warnUnsaved(error: unknown): void {
  const message = vscode.l10n.t(
    'The run has started, but its settings were not saved: {0}',
    messageOf(error),
  );
  void vscode.window.showWarningMessage(inert(message));
}
