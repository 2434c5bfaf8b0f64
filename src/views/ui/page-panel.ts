import * as vscode from 'vscode';
import * as z from 'zod';
import { messageOf } from '../../platform/errors';
import { pageHtml } from './page-html';
import type { FromPage, Requests, ToPage } from './wire';

const messageSchema: z.ZodType<FromPage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('request'), id: z.string(), name: z.string(), params: z.unknown().optional() }),
]);

/** What a page sends is outside input, so each handler parses its own parameters. */
export type Handlers<Api extends Requests<Api>> = {
  [Name in keyof Api]: (params: unknown) => ReturnType<Api[Name]> | Promise<ReturnType<Api[Name]>>;
};

interface PageOptions<Api extends Requests<Api>> {
  extensionUri: vscode.Uri;
  /** The folder under `webview/`. */
  page: string;
  handlers: Handlers<Api>;
  /** Runs each time the page has loaded. The editor unloads a hidden page and loads it again when shown. */
  onReady?: () => void;
}

/** Shows a built page in a panel, new or restored, and answers its requests. */
export class PagePanel<Api extends Requests<Api>, Event = never> {
  private disposed = false;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly options: PageOptions<Api>,
  ) {
    const { webview } = panel;
    const assets = vscode.Uri.joinPath(options.extensionUri, 'dist', 'webview');
    const url = (extension: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(assets, `${options.page}.${extension}`)).toString();
    const listener = webview.onDidReceiveMessage((message: unknown) => this.receive(message));
    panel.onDidDispose(() => {
      this.disposed = true;
      listener.dispose();
    });
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    webview.html = pageHtml({
      title: panel.title,
      language: vscode.l10n.bundle ? vscode.env.language : 'en',
      translations: vscode.l10n.bundle ?? {},
      scriptUrl: url('js'),
      styleUrl: url('css'),
      assetSource: webview.cspSource,
    });
  }

  /** A hidden page misses events, so a page asks for what it shows whenever it loads. */
  emit(event: Event): void {
    this.post({ type: 'event', event });
  }

  private async receive(raw: unknown): Promise<void> {
    const message = messageSchema.safeParse(raw).data;
    if (message?.type === 'ready') this.options.onReady?.();
    if (message?.type !== 'request') return;
    const { id, name, params } = message;
    const { handlers } = this.options;
    try {
      if (!Object.hasOwn(handlers, name)) throw new Error(`This page has no request named ${name}.`);
      this.post({ type: 'reply', id, result: await handlers[name as keyof Api](params) });
    } catch (error) {
      this.post({ type: 'failure', id, message: messageOf(error) });
    }
  }

  private post(message: ToPage): void {
    if (!this.disposed) void this.panel.webview.postMessage(message);
  }
}
