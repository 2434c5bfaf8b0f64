import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import { parseAction } from '../../scout/actions';
import type { ScoutDispatcher } from '../../scout/dispatcher';
import type { Reply } from '../../scout/wire';
import { execute } from '../ui/commands';
import { confirm } from '../ui/notifications';
import { PagePanel } from '../ui/page-panel';
import { inert } from '../ui/plain-text';
import type { Workbench } from '../workbench/workbench';
import { readSettings, saveSettings } from './settings';
import type { ConsoleApi, ConsoleEvent } from './wire';

/** Passes the console's actions to the dispatcher, and adds what only the editor can do. */
export class ConsolePanel {
  readonly page: PagePanel<ConsoleApi, ConsoleEvent>;
  /** The probe that each of the page's leases holds. A page that is unloaded cannot release them itself. */
  private readonly leases = new Map<string, string>();

  constructor(
    panel: vscode.WebviewPanel,
    private readonly scout: ScoutDispatcher,
    { context }: Workbench,
  ) {
    this.page = new PagePanel<ConsoleApi, ConsoleEvent>(panel, {
      extensionUri: context.extensionUri,
      page: 'scout',
      onReady: () => this.releaseAll(),
      handlers: {
        state: () => scout.state(),
        dispatch: (action) => this.dispatch(action),
        settings: readSettings,
        editProfile: () => void execute('scout.editProfile'),
        setUpDsh: async () => {
          await execute('tower.setUpDsh');
          this.page.emit('dsh-set-up');
        },
      },
    });
    panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    panel.onDidChangeViewState(() => {
      if (!panel.visible) this.releaseAll();
    });
    panel.onDidDispose(() => this.releaseAll());
  }

  private async dispatch(input: unknown): Promise<Reply> {
    const action = parseAction(input);
    if (action.action === 'hold') this.leases.set(action.lease, action.id);
    if (action.action === 'release') this.leases.delete(action.lease);
    if (action.action === 'delete-all' && !(await this.confirmDeleteAll())) return this.scout.state();
    const reply = await this.scout.dispatch(action);
    if (action.action === 'start' && !('error' in reply)) {
      // The form has no field for this, and only the person may grant it.
      const { allowAgentControl, ...fields } = action.config ?? {};
      saveSettings(fields).catch(warnUnsaved);
    }
    return reply;
  }

  private async confirmDeleteAll(): Promise<boolean> {
    const { folder } = this.scout.state();
    // The dispatcher refuses, and says why.
    if (folder === null) return true;
    const question = vscode.l10n.t('Delete every probe in {0}?', folder);
    const detail = vscode.l10n.t(
      'Their conversations are deleted from DSH for good. Kept probes, live probes and your own chats stay.',
    );
    return confirm(question, detail, vscode.l10n.t('Delete All'));
  }

  private releaseAll(): void {
    for (const [lease, id] of this.leases) void this.scout.dispatch({ action: 'release', id, lease });
    this.leases.clear();
  }
}

function warnUnsaved(error: unknown): void {
  const message = vscode.l10n.t(
    'The run has started, but its settings were not saved: {0}',
    messageOf(error),
  );
  void vscode.window.showWarningMessage(inert(message));
}
