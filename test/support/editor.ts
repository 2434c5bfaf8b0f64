import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { CACHE } from '../../scripts/toolchain/cache';
import { startEditorServer, writeSettings } from '../../scripts/toolchain/editor-server';
import { vsix } from '../../scripts/toolchain/vsix';
import { launchBrowser } from './editor-browser';
import { eventually, scratchFolder } from './scratch';

const THEMES = {
  light: { id: 'Default Light Modern', label: 'Light Modern', className: 'vs' },
  dark: { id: 'Default Dark Modern', label: 'Dark Modern', className: 'vs-dark' },
  'high-contrast': { id: 'Default High Contrast', label: 'Dark High Contrast', className: 'hc-black' },
};
const CLEAR_NOTIFICATIONS = { key: 'shift+f7', command: 'notifications.clearAll' };
export type Theme = keyof typeof THEMES;
type Text = string | RegExp;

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

/** Whatever the developer's shell holds, an agent that a test starts has no real key and no real home. */
export function isolatedEnvironment() {
  return { DSH_HOME: scratchFolder('dsh-home'), DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: undefined };
}

/** The real editor, with the packaged extension installed, driven as a person would drive it. */
export class Editor {
  private lastClick?: () => Promise<unknown>;

  private constructor(
    readonly page: Page,
    private readonly url: string,
    readonly profile: string,
    private settings: Record<string, unknown>,
    readonly stop: () => Promise<void>,
  ) {}

  static async start(options: EditorOptions = {}) {
    const profile = scratchFolder('editor');
    const settings = {
      'workbench.colorTheme': THEMES[options.theme ?? 'dark'].id,
      'workbench.reduceMotion': 'on',
      'editor.cursorBlinking': 'solid',
      'security.workspace.trust.startupPrompt': 'never',
      // The editor's own git and TypeScript support would only compete for the cores.
      'git.enabled': false,
      'typescript.validate.enable': false,
      ...options.settings,
    };
    writeSettings(profile, settings);
    writeFileSync(join(profile, 'data/User/keybindings.json'), JSON.stringify([CLEAR_NOTIFICATIONS]));
    const env = { ...isolatedEnvironment(), ...options.env };
    const { locale, restricted: workspaceTrust } = options;
    const server = await startEditorServer({ profile, vsix: vsix(), env, locale, workspaceTrust });
    const browser = await launchBrowser();
    const context = await browser.newContext({
      viewport: options.viewport ?? { width: 1400, height: 900 },
      deviceScaleFactor: options.scale,
      locale: locale && 'zh-CN',
      // On loopback, compressing the editor's code takes longer than sending it.
      extraHTTPHeaders: { 'accept-encoding': 'identity' },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    context.setDefaultTimeout(Number(process.env.TOWER_TEST_PATIENCE_MS ?? 90_000));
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
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
    await this.ready();
  }

  private async ready() {
    await this.page.locator('.activitybar .action-label[aria-label^="Tower"]').waitFor();
    // Without a graphics card, one spinner keeps a core busy.
    await this.page.addStyleTag({ content: '*, ::before { animation: none !important }' });
  }

  /** Runs a command from the palette by its whole label, such as `Tower: New Mission…`. */
  async command(label: string) {
    this.lastClick = undefined;
    const whole = new RegExp(`^${label.replace(/[().]/g, '\\$&')}$`);
    const row = this.choices.filter({ has: this.page.locator('.label-name', { hasText: whole }) }).first();
    // The palette lists what exists when it opens, and closes when anything takes the focus, so it is retried.
    await eventually(`the command "${label}"`, async () => {
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      return this.input
        .fill(`>${label}`, { timeout: 3000 })
        .then(() => row.waitFor({ timeout: 3000 }))
        .then(() => row.click({ timeout: 15_000 }))
        .then(
          () => true,
          () => false,
        );
    });
    await this.parkPointer();
  }

  /** A resting pointer raises a tooltip, which may cover whatever is clicked next. */
  private parkPointer() {
    return this.page.mouse.move(0, 0);
  }

  /** Runs one of Tower's commands from the palette, and picks the mission that it asks for. */
  async onMission(title: string, missionId: string) {
    await this.command(`Tower: ${title}`);
    await this.pick(new RegExp(`^${missionId} `));
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget');
  }

  get input() {
    return this.quickInput.locator('.quick-input-box input');
  }

  /** The rows of the open quick pick. */
  get choices() {
    return this.quickInput.locator('.quick-input-list .monaco-list-row');
  }

  /** Waits for the quick pick or input box whose title, prompt or placeholder has this text. */
  async asked(question: string) {
    const hinted = this.quickInput.getByPlaceholder(question);
    await hinted.or(this.quickInput.getByText(question)).filter({ visible: true }).first().waitFor();
  }

  async answer(question: string, text: string) {
    await this.asked(question);
    await this.input.fill(text);
    await this.input.press('Enter');
  }

  async pick(choice: Text) {
    await this.choices.filter({ hasText: choice }).first().click();
    await this.parkPointer();
  }

  /** Shows the extension's side bar. */
  async showTower() {
    const tab = this.page.locator('.activitybar').getByRole('tab', { name: /^Tower/ });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    await this.parkPointer();
  }

  get sideBar() {
    return this.page.locator('.part.sidebar');
  }

  /** The first row in the side bar whose label or description has this text. */
  row(text: Text) {
    return this.sideBar.getByRole('treeitem').filter({ hasText: text }).first();
  }

  async expand(text: Text) {
    const row = this.row(text);
    if ((await row.getAttribute('aria-expanded')) === 'false') {
      await row.locator('.monaco-tl-twistie').click();
    }
  }

  clickRow(text: Text) {
    return this.insist(() => this.row(text).click());
  }

  /** Clicks one of the buttons that a row shows under the pointer. */
  clickOnRow(text: Text, action: string) {
    const button = this.row(text).getByRole('button', { name: action });
    // A row that moves or is drawn again loses the pointer, and its buttons with it.
    return this.insist(() =>
      eventually(`"${action}" on the row "${text}"`, async () => {
        await this.row(text).hover();
        return button.click({ timeout: 2000 }).then(
          () => true,
          () => false,
        );
      }),
    );
  }

  contextMenu(target: Locator, item: string) {
    return this.insist(async () => {
      // A menu shows what the row offered when it opened, so it is opened again until the row has caught up.
      await eventually(`"${item}" in a context menu`, async () => {
        await this.parkPointer();
        await target.click({ button: 'right' });
        const entry = this.page.getByRole('menuitem', { name: item }).first();
        return entry.hover({ timeout: 3000 }).then(
          () => true,
          () => this.page.keyboard.press('Escape'),
        );
      });
      // A menu ignores clicks for its first moments, but not the keyboard.
      await this.page.keyboard.press('Enter');
    });
  }

  /**
   * While the editor redraws a tree it forgets the rows, so a click arrives without its row, or not at all.
   * Nothing tells beforehand. So this watches for either while the test goes on, and then clicks again.
   */
  private async insist(click: () => Promise<unknown>) {
    this.lastClick = click;
    await click();
    const question = this.quickInput.getByPlaceholder(/which (mission|finding)/i).filter({ visible: true });
    const complaint = this.notification('command not found');
    const again = async () => {
      if (this.lastClick !== click) return;
      await ((await question.isVisible()) ? question.press('Escape') : this.clearNotifications());
      await this.insist(click);
    };
    question
      .or(complaint)
      .first()
      .waitFor({ timeout: 20_000 })
      .then(again)
      .catch(() => undefined);
  }

  /** The open modal dialog. */
  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  async confirm(button: string) {
    await this.dialog.getByRole('button', { name: button, exact: true }).click();
  }

  notification(text: Text) {
    return this.page
      .locator('.notifications-toasts .notification-list-item')
      .filter({ hasText: text })
      .first();
  }

  /** Clicks a button of a notification. */
  async accept(text: Text, button: string) {
    await this.notification(text).getByRole('button', { name: button, exact: true }).click();
  }

  async clearNotifications() {
    await eventually('the notifications to go', async () => {
      if (!(await this.notification(/./).isVisible())) return true;
      await this.page.locator('.part.statusbar').press('Shift+F7');
    });
  }

  /** The panel under the editors, with the output and the terminal. */
  get panel() {
    return this.page.locator('.part.panel');
  }

  statusItem(text: Text) {
    return this.page.locator('.statusbar-item').filter({ hasText: text }).first();
  }

  /** The content of the webview that is in view. */
  webview() {
    return this.page
      .locator('iframe.webview.ready')
      .filter({ visible: true })
      .last()
      .contentFrame()
      .frameLocator('#active-frame');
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
