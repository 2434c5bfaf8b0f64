import * as vscode from 'vscode';
import { parseAction } from '../../scout/actions';
import type { Scout } from '../../scout/scout';
import type { Overrides, Reply } from '../../scout/wire';
import { execute } from '../ui/commands';
import { PagePanel } from '../ui/page-panel';
import type { Workbench } from '../workbench/workbench';
import { actAsPerson } from './person';
import { readSettings } from './settings';
import type { ConsoleApi, ConsoleEvent } from './wire';

/** Passes the console's actions to the dispatcher, and adds what only the editor can do. */
export class ConsolePanel {
  readonly page: PagePanel<ConsoleApi, ConsoleEvent>;
  /** What the form has that the settings do not. Commands of the palette act on it too. */
  draft: Overrides = {};
  /** The probe that each of the page's leases holds. A page that is unloaded cannot release them itself. */
  private readonly leases = new Map<string, string>();

  constructor(
    panel: vscode.WebviewPanel,
    private readonly scout: Scout,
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
        editProfile: (folder) => {
          this.draft = { ...this.draft, folder };
          void execute('scout.editProfile');
        },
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

  private dispatch(input: unknown): Promise<Reply> {
    const action = parseAction(input);
    if (action.action === 'hold') this.leases.set(action.lease, action.id);
    if (action.action === 'release') this.leases.delete(action.lease);
    if (action.action === 'forecast') this.draft = action.config ?? {};
    return actAsPerson(this.scout, action);
  }

  private releaseAll(): void {
    for (const [lease, id] of this.leases) void this.scout.dispatch({ action: 'release', id, lease });
    this.leases.clear();
  }
}
