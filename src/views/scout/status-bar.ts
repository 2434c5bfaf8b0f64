import * as vscode from 'vscode';
import type { ScoutDispatcher } from '../../scout/dispatcher';
import type { ScoutState } from '../../scout/wire';
import type { CommandId } from '../contributions/commands';

/** Scout changes with every chunk that streams in. */
const REDRAW_MS = 500;

export function showRunInStatusBar(scout: ScoutDispatcher): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('scout.run', vscode.StatusBarAlignment.Left);
  item.name = 'Scout';
  item.command = 'scout.openConsole' satisfies CommandId;
  let timer: NodeJS.Timeout | undefined;
  const listener = scout.onDidChange(() => {
    timer ??= setTimeout(() => {
      timer = undefined;
      draw(item, scout.state());
    }, REDRAW_MS);
  });
  return new vscode.Disposable(() => {
    listener.dispose();
    clearTimeout(timer);
    item.dispose();
  });
}

function draw(item: vscode.StatusBarItem, state: ScoutState): void {
  const { running, active, pausedBy, launched, kept, recorded, tokens, lastError, planned } = state;
  if (state.attempts.some(({ unsaved }) => unsaved)) {
    const warning = vscode.l10n.t('Scout: Keep not saved yet');
    item.text = `$(warning) ${warning}`;
    item.accessibilityInformation = { label: warning, role: 'button' };
    item.tooltip = undefined;
    item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    item.show();
    return;
  }
  const busy = running || active > 0;
  const failed = launched > 0 && lastError !== null;
  if (!busy && !pausedBy && !failed) {
    item.hide();
    return;
  }
  const icon = busy ? 'loading~spin' : failed ? 'warning' : pausedBy === 'cap' ? 'telescope' : 'debug-pause';
  const probes = planned?.probes ?? 0;
  const summary =
    state.purpose === 'baseline'
      ? vscode.l10n.t('Scout baseline {0}/{1}', recorded + kept, probes)
      : vscode.l10n.t('Scout {0}/{1}, {2} kept', launched, probes, kept);
  item.text = `$(${icon}) ${summary}`;
  item.accessibilityInformation = { label: summary, role: 'button' };
  item.tooltip = failed
    ? vscode.l10n.t('Scout has stopped launching probes. Open the console to see why.')
    : vscode.l10n.t('{0} live, about {1} tokens spent. Open the Scout console.', active, tokens);
  item.backgroundColor = failed ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  item.show();
}
