import * as vscode from 'vscode';
import { CodedError } from '../../platform/errors';
import { createScout } from '../../scout/create';
import type { Scout } from '../../scout/scout';
import type { Action, Extras } from '../../scout/wire';
import { confirm } from '../ui/notifications';
import type { Workbench } from '../workbench/workbench';
import { ConsolePanel } from './console-panel';
import { actAsPerson } from './person';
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
    const folder = this.console?.draft.folder;
    const path = await this.scout.editableProfile(typeof folder === 'string' ? folder : undefined);
    const document = await vscode.workspace.openTextDocument(path);
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, 'jsonc'));
  }

  async recordBaseline(): Promise<void> {
    const config = { ...this.console?.draft, detector: 'baseline' };
    const { forecast } = await this.act({ action: 'forecast', config });
    if (!forecast) return;
    const { probes, mostProbes, tokens } = forecast.recording;
    const cost = vscode.l10n.t(
      '{0} probes, about {1} tokens. Up to {2} more if some fail.',
      probes,
      tokens.toLocaleString(vscode.env.language, { maximumSignificantDigits: 2 }),
      mostProbes - probes,
    );
    const question = vscode.l10n.t("Record a baseline of today's model?");
    if (await confirm(question, cost, vscode.l10n.t('Record Baseline'))) {
      await this.act({ action: 'record-baseline', config });
    }
  }

  async halt(action: 'pause' | 'force-stop'): Promise<void> {
    const { running, active } = this.scout.state();
    await this.scout.dispatch({ action });
    if (!running && active === 0) {
      void vscode.window.showInformationMessage(vscode.l10n.t('Scout has no probes running.'));
    }
  }

  private async act(action: Action): Promise<Extras> {
    const reply = await actAsPerson(this.scout, action);
    if ('error' in reply) throw new CodedError(reply.code, reply.error);
    return reply;
  }
}
