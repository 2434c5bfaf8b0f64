import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { ROOT } from '../../../scripts/toolchain/cache';
import { Emitter } from '../../../src/platform/events';
import type { Theme } from '../../support/editor';
import themes from './themes.json';

/** No request leaves the browser: each is answered from the built files. */
const ORIGIN = 'http://127.0.0.1';

/** Runs in the page, and does what the editor does when its theme changes. */
function applyTheme([name, variables]: [string, Record<string, string | null>]) {
  for (const [key, value] of Object.entries(variables)) {
    document.documentElement.style.setProperty(key, value);
  }
  document.body.className = document.body.dataset.vscodeThemeKind = `vscode-${name}`;
}

/** Stands in for a webview panel: a page of bare Chromium, with nothing of the editor around it. */
export class BarePanel {
  visible = true;
  /** What the page has asked the editor to keep for it. */
  saved?: unknown;
  private readonly received = new Emitter<unknown>();
  private readonly disposed = new Emitter();
  readonly onDidDispose = (listener: () => void) => this.disposed.on(listener);
  readonly onDidChangeViewState = () => undefined;
  readonly webview = {
    html: '',
    cspSource: ORIGIN,
    asWebviewUri: (uri: { fsPath: string }) => `${ORIGIN}/${uri.fsPath.split(/[\\/]/).at(-1)}`,
    onDidReceiveMessage: (listener: (message: unknown) => void) => this.received.on(listener),
    // As in the editor, a message is lost on a page that is loading or has gone.
    postMessage: (message: unknown) =>
      this.page?.evaluate(`postMessage(${JSON.stringify(message)})`).catch(() => undefined),
  };
  page?: Page;

  constructor(public title: string) {}

  /** Shows the panel's HTML in this page. */
  async load(page: Page) {
    this.page = page;
    await page.route('**/*', (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill(
        pathname === '/'
          ? { body: this.webview.html, contentType: 'text/html' }
          : { path: join(ROOT, 'dist/webview', pathname) },
      );
    });
    await page.exposeFunction('toPanel', (message: string) => this.received.emit(JSON.parse(message)));
    await page.exposeFunction('keepState', (state: unknown) => void (this.saved = state));
    await page.addInitScript(`{
      let state = ${JSON.stringify(this.saved)};
      window.acquireVsCodeApi = () => ({
        getState: () => state,
        setState: (next) => keepState((state = next)),
        postMessage: (message) => toPanel(JSON.stringify(message)),
      });
    }`);
    await page.goto(ORIGIN);
    await this.setTheme('dark');
  }

  setTheme(theme: Theme) {
    return this.page.evaluate(applyTheme, [theme, themes[theme]] as Parameters<typeof applyTheme>[0]);
  }

  reveal() {}

  dispose() {
    this.disposed.emit();
  }
}
