import * as vscode from 'vscode';
import { createScout } from '../../scout/create';
import type { Scout } from '../../scout/scout';
import type { Workbench } from '../workbench/workbench';
import { ConsolePanel } from './console-panel';
import { readSettings } from './settings';
import { showRunInStatusBar } from './status-bar';

/** Scout in this window: its one dispatcher, its status bar item and at most one console. */
export class ScoutFeature {
  private console?: ConsolePanel;

  private constructor(
    readonly scout: Scout,
    private readonly workbench: Workbench,
  ) {
    workbench.context.subscriptions.push(
      showRunInStatusBar(scout),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('scout.folder')) void scout.followSettings();
        if (change.affectsConfiguration('scout')) this.console?.page.emit('settings-changed');
      }),
    );
  }

  static async create(workbench: Workbench): Promise<ScoutFeature> {
    const scout = await createScout({
      runtime: workbench.runtimes.dsh,
      settings: readSettings,
      workspaceFolders: () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
      log: workbench.log,
    });
    return new ScoutFeature(scout, workbench);
  }

  showConsole(newPanel: () => vscode.WebviewPanel): void {
    if (this.console) this.console.page.panel.reveal();
    else this.restoreConsole(newPanel());
  }

  restoreConsole(panel: vscode.WebviewPanel): void {
    this.console?.page.panel.dispose();
    this.console = new ConsolePanel(panel, this.scout, this.workbench);
    panel.onDidDispose(() => (this.console = undefined));
  }

  async editProfile(): Promise<void> {
    const document = await vscode.workspace.openTextDocument(await this.scout.editableProfile());
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, 'jsonc'));
  }

  async halt(action: 'pause' | 'force-stop'): Promise<void> {
    const { running, active } = this.scout.state();
    await this.scout.dispatch({ action });
    if (!running && active === 0) {
      void vscode.window.showInformationMessage(vscode.l10n.t('Scout has no probes running.'));
    }
  }
}
