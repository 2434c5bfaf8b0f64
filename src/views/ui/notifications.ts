import * as vscode from 'vscode';
import { clip, inert } from './plain-text';
import type { Target } from './target';

const { l10n } = vscode;

/** The commands that are offered as a next step, by their names after `tower.`. */
const TITLES = {
  approve: () => l10n.t('Approve'),
  commit: () => l10n.t('Commit…'),
  complete: () => l10n.t('Mark Complete…'),
  configureCommands: () => l10n.t('Choose Commands…'),
  declineScope: () => l10n.t('Decline'),
  discard: () => l10n.t('Discard Changes'),
  doctor: () => l10n.t('Run Doctor'),
  finishTask: () => l10n.t('Mark Task Done'),
  grantScope: () => l10n.t('Grant Scope'),
  import: () => l10n.t('Import from dsh-tower…'),
  interrupt: () => l10n.t('Interrupt'),
  land: () => l10n.t('Land'),
  merge: () => l10n.t('Merge'),
  newMission: () => l10n.t('New Mission…'),
  openConfig: () => l10n.t('Open Configuration'),
  openSettings: () => l10n.t('Open Settings'),
  openTerminal: () => l10n.t('Open Terminal'),
  openWorktree: () => l10n.t('Open Worktree'),
  rebase: () => l10n.t('Rebase'),
  recover: () => l10n.t('Recover State…'),
  repair: () => l10n.t('Repair'),
  resolveConflicts: () => l10n.t('Resolve Conflicts'),
  resume: () => l10n.t('Resume'),
  retrySetup: () => l10n.t('Retry Set-up'),
  runChecks: () => l10n.t('Run Checks'),
  sendBack: () => l10n.t('Send Back to Worker'),
  sendMessage: () => l10n.t('Send Message…'),
  showChanges: () => l10n.t('Show Changes'),
  showChangesSinceReview: () => l10n.t('Show Changes Since Review'),
  showCheckLog: () => l10n.t('Show Check Log'),
  showCheckout: () => l10n.t('Open Source Control'),
  showLog: () => l10n.t('Show Log'),
  showMission: () => l10n.t('Show in Tree'),
  showSetupLog: () => l10n.t('Show Set-up Log'),
  spawnReviewer: () => l10n.t('Spawn Reviewer'),
  spawnWorker: () => l10n.t('Spawn Worker'),
  undo: () => l10n.t('Undo'),
  widenScope: () => l10n.t('Widen Scope'),
};

export type CommandName = keyof typeof TITLES;

export function commandFor(name: CommandName, target: Target): vscode.Command {
  return { title: TITLES[name](), command: `tower.${name}`, arguments: [target] };
}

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
  const buttons = commands.map((name) => commandFor(name, target));
  void SHOW[level](inert(clip(text, 900)), ...buttons).then(
    (chosen) => chosen && vscode.commands.executeCommand(chosen.command, target),
  );
}

/** Asks in a modal dialog, for what is hard to take back. */
export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  const options = { modal: true, detail: inert(clip(detail, 2000)) };
  return (await vscode.window.showWarningMessage(inert(question), options, button)) === button;
}
