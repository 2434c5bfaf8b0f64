import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { CACHE } from '../../scripts/toolchain/cache';
import { startEditorServer, writeSettings } from '../../scripts/toolchain/editor-server';
import { vsix } from '../../scripts/toolchain/vsix';
import { launchBrowser, newEditorContext } from './editor-browser';
import { Controls, KEYBINDINGS } from './editor-controls';
import { isolatedEnvironment, TEST_SETTINGS } from './editor-environment';
import { HOLDABLE_SOCKETS } from './editor-link';
import { scratchFolder } from './scratch';

const THEMES = {
  light: { id: 'Default Light Modern', label: 'Light Modern', className: 'vs' },
  dark: { id: 'Default Dark Modern', label: 'Dark Modern', className: 'vs-dark' },
  'high-contrast': { id: 'Default High Contrast', label: 'Dark High Contrast', className: 'hc-black' },
};
export type Theme = keyof typeof THEMES;

export interface EditorOptions {
  /** One folder, several for a multi-root workspace, or none for an empty window. */
  folder?: string | string[];
  settings?: Record<string, unknown>;
  /** Variables for the extension host. */
  env?: NodeJS.ProcessEnv;
  locale?: 'zh-cn';
  theme?: Theme;
  /** Opens the folder in Restricted Mode. */
  restricted?: boolean;
  viewport?: { width: number; height: number };
  /** Device pixels for each CSS pixel. */
  scale?: number;
}

/** The real editor, with the packaged extension installed. */
export class Editor extends Controls {
  private constructor(
    page: Page,
    private readonly url: string,
    readonly profile: string,
    private settings: Record<string, unknown>,
    readonly stop: () => Promise<void>,
  ) {
    super(page);
  }

  static async start(options: EditorOptions = {}) {
    const profile = scratchFolder('editor');
    const settings = {
      'workbench.colorTheme': THEMES[options.theme ?? 'dark'].id,
      ...TEST_SETTINGS,
      ...options.settings,
    };
    writeSettings(profile, settings);
    writeFileSync(join(profile, 'data/User/keybindings.json'), JSON.stringify(KEYBINDINGS));
    const env = { ...isolatedEnvironment(), ...options.env };
    const { locale, restricted: workspaceTrust } = options;
    const server = await startEditorServer({ profile, vsix: vsix(), env, locale, workspaceTrust });
    const browser = await launchBrowser();
    const context = await newEditorContext(browser, {
      viewport: options.viewport ?? { width: 1400, height: 900 },
      deviceScaleFactor: options.scale,
      locale: locale && 'zh-CN',
    });
    await context.addInitScript(HOLDABLE_SOCKETS);
    const editor = new Editor(await context.newPage(), server.url, profile, settings, async () => {
      await browser.close();
      await server.stop();
    });
    await editor.open(options.folder).catch(async (error) => {
      await editor.stop();
      throw error;
    });
    return editor;
  }

  /** Opens other folders in this window. */
  async open(folder?: string | string[]) {
    let query = folder ? `folder=${encodeURIComponent(String(folder))}` : 'ew=true';
    if (Array.isArray(folder)) {
      const file = join(scratchFolder(), 'several.code-workspace');
      writeFileSync(file, JSON.stringify({ folders: folder.map((path) => ({ path })) }));
      query = `workspace=${encodeURIComponent(file)}`;
    }
    await this.page.goto(`${this.url}/?${query}`);
    await this.ready();
  }

  /** A second window of the same editor, with its own extension host. Its `stop` closes that window alone. */
  async newWindow(folder?: string | string[]) {
    const page = await this.page.context().newPage();
    const window = new Editor(page, this.url, this.profile, this.settings, () => page.close());
    await window.open(folder);
    return window;
  }

  async reload() {
    const loadedAt = await this.page.evaluate(() => performance.timeOrigin);
    await this.command('Developer: Reload Window');
    await this.page.waitForFunction((before) => performance.timeOrigin !== before, loadedAt);
    await this.ready();
  }

  private async ready() {
    // The icon is drawn from memory, before the palette knows any extension's commands.
    await this.page.waitForFunction(() =>
      ['code/didLoadExtensions', 'code/LifecyclePhase/Restored'].every(
        (mark) => performance.getEntriesByName(mark).length > 0,
      ),
    );
    await this.page.locator('.activitybar .action-label[aria-label^="Tower"]').waitFor();
  }

  /** Changes user settings and reloads the window, since code-server does not watch their file. */
  async configure(settings: Record<string, unknown>) {
    this.settings = { ...this.settings, ...settings };
    writeSettings(this.profile, this.settings);
    await this.reload();
  }

  async setTheme(theme: Theme) {
    await this.command('Preferences: Color Theme');
    await this.asked('Select Color Theme');
    await this.input.fill(THEMES[theme].label);
    await this.pick(THEMES[theme].label);
    await this.page.locator(`.monaco-workbench.${THEMES[theme].className}`).waitFor();
  }

  clipboard() {
    return this.page.evaluate<string>('navigator.clipboard.readText()');
  }

  /** Saves a picture of the window or a part of it. A bare name goes into `.cache/screenshots`. */
  async screenshot(name: string, part?: Locator) {
    mkdirSync(join(CACHE, 'screenshots'), { recursive: true });
    const path = name.endsWith('.png') ? name : join(CACHE, 'screenshots', `${name}.png`);
    // Opening the palette leaves the focus, and its outline, on the status bar.
    await this.page.evaluate("document.querySelector('.part.statusbar:focus')?.blur()");
    await (part ?? this.page).screenshot({ path, animations: 'disabled' });
    return path;
  }
}

/** For `afterEach`: keeps a picture of the window in which a test failed. */
export async function photographFailure(
  editor: Editor | undefined,
  test?: { state?: string; title: string },
) {
  if (test?.state !== 'failed' || !editor) return;
  console.log(`      ${await editor.screenshot(`failed-${test.title.replace(/\W+/g, '-').slice(0, 60)}`)}`);
}
