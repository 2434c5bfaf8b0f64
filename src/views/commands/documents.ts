import * as vscode from 'vscode';
import type { Disposable } from '../../platform/events';
import { readTextIfPresent } from '../../platform/files';
import { printable } from '../../platform/text';
import type { CommandKind } from '../../tower/runtime/context';
import type { PickedMission } from '../missions/pick';

const SCHEME = 'tower-text';
const LOG_PAUSE_MS = 200;

/** Shows long text that is no file of the user's: a message or briefing in a tab, a command's log in the panel. */
export class Documents implements Disposable {
  private readonly texts = new Map<string, string>();
  private readonly subscriptions: Disposable[];
  private readonly rewritten = new vscode.EventEmitter<vscode.Uri>();
  private count = 0;
  private channel?: vscode.OutputChannel;
  private following?: Disposable;

  constructor() {
    this.subscriptions = [
      this.rewritten,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.rewritten.event,
        provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? '',
      }),
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query),
      ),
    ];
  }

  /** The next click on a file replaces a preview, so that is only for text that can be shown again. */
  async show(name: string, text: string, { preview = false, about = '' } = {}): Promise<void> {
    const query = String(++this.count);
    this.texts.set(query, printable(text));
    await vscode.window.showTextDocument(
      vscode.Uri.from({ scheme: SCHEME, path: `${name}.tower`, query, fragment: about }),
      {
        preview,
      },
    );
  }

  /** Gives a new text to the tabs that were shown with this name and this `about`, and are still open. */
  rewrite(name: string, text: string, { about = '' } = {}): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme !== SCHEME || uri.path !== `${name}.tower` || uri.fragment !== about) continue;
      this.texts.set(uri.query, printable(text));
      this.rewritten.fire(uri);
    }
  }

  /** Shows a mission's log as it grows, and stops following the one before. */
  follow({ repository: { tower }, mission: { id } }: PickedMission, kind: CommandKind): void {
    const channel = (this.channel ??= vscode.window.createOutputChannel(
      vscode.l10n.t('Tower Set-up and Checks'),
    ));
    const heading =
      kind === 'setup' ? vscode.l10n.t('Set-up of {0}', id) : vscode.l10n.t('Checks of {0}', id);
    let shown: string | undefined;
    let timer: NodeJS.Timeout | undefined;
    const draw = async (): Promise<void> => {
      const log = await readTextIfPresent(tower.logFile(id, kind)).catch(String);
      if (this.following !== following) return;
      const text = `# ${heading}\n${printable(log ?? vscode.l10n.t('Nothing has run yet.'))}`;
      // Only ever appended: the editor garbles two replacements that come close together.
      channel.append(shown && text.startsWith(shown) ? text.slice(shown.length) : `\n${text}`);
      shown = text;
    };
    const following = tower.watchOutput(id, () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        void draw();
      }, LOG_PAUSE_MS);
    });
    this.following?.dispose();
    this.following = following;
    void draw();
    channel.show(true);
  }

  dispose(): void {
    for (const part of [...this.subscriptions, this.following, this.channel]) part?.dispose();
    this.following = undefined;
  }
}
