import type { Locator, Page } from 'playwright-core';
import { eventually } from './scratch';

type Text = string | RegExp;

export const KEYBINDINGS = [{ key: 'shift+f7', command: 'notifications.clearAll' }];

/** The palette, the trees, notifications and the other parts of a window, used as a person would use them. */
export class Controls {
  constructor(readonly page: Page) {}

  /** Runs a command from the palette by its whole label, such as `Tower: New Mission…`. */
  async command(label: string) {
    await this.openPalette();
    await this.input.fill(`>${label}`);
    const whole = new RegExp(`^${label.replace(/[().]/g, '\\$&')}$`);
    // A command used lately is listed before the filter applies, in a row that is about to be redrawn.
    const filtered = this.page.locator('.label-name:has(.highlight)', { hasText: whole });
    await this.choices.filter({ has: filtered }).first().click();
    await this.parkPointer();
  }

  async openPalette() {
    // A webview or a terminal that has the focus would take the key.
    await this.page.locator('.part.statusbar').focus();
    await this.page.keyboard.press('F1');
    await this.asked('Type the name of a command');
  }

  /** The labels that the palette lists for a category. It draws only the rows in sight, so this pages through. */
  async commandsIn(category: string) {
    const labels = new Map<string, string>();
    await this.openPalette();
    await this.input.fill(`>${category}: `);
    await this.choices.first().locator('.label-name .highlight').first().waitFor();
    await eventually('the end of the palette', async () => {
      const rows = await this.choices.evaluateAll((all) =>
        all.map((row) => [row.ariaPosInSet, row.querySelector('.label-name').textContent, row.ariaSetSize]),
      );
      for (const [position, label] of rows) labels.set(position, label);
      await this.input.press('PageDown');
      return rows.some(([position, , count]) => position === count);
    });
    await this.input.press('Escape');
    return [...labels.values()];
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

  /** The first row in the side bar that shows this text, or says it to a screen reader, which hears the name first. */
  row(text: Text) {
    const spoken = this.sideBar.getByRole('treeitem', { name: text });
    return this.sideBar.getByRole('treeitem').filter({ hasText: text }).or(spoken).first();
  }

  async expand(text: Text) {
    const row = this.row(text);
    if ((await row.getAttribute('aria-expanded')) === 'false') {
      await row.locator('.monaco-tl-twistie').click();
    }
  }

  async clickRow(text: Text) {
    await this.row(text).click();
    await this.parkPointer();
  }

  async clickOnRow(text: Text, action: string) {
    await this.clickOn(this.row(text), action);
    await this.parkPointer();
  }

  /** Clicks one of the buttons that a row or a comment shows under the pointer. */
  async clickOn(owner: Locator, action: string) {
    const button = owner.getByRole('button', { name: action });
    await this.hoverUntil(owner, button);
    await button.click();
  }

  /** Keeps the pointer on something until the sign shows. A pointer at rest tells a new element nothing. */
  async hoverUntil(target: Locator, sign: Locator) {
    let [moves, enteredAt] = [0, Date.now()];
    await eventually(`${sign} under the pointer`, async () => {
      // A redraw cancels a tooltip that is due, and the editor starts another only when the pointer enters the row.
      if (Date.now() - enteredAt > 5000) {
        await this.page.mouse.move(0, 0);
        enteredAt = Date.now();
      }
      await target.hover({ position: { x: 9 + (moves++ % 2), y: 5 } });
      return sign.isVisible();
    });
  }

  /** A menu shows what its row offers as it opens, so name the row by the state that the test waits for. */
  async contextMenu(target: Locator, item: string) {
    await target.click({ button: 'right' });
    await this.page.getByRole('menuitem', { name: item }).first().hover();
    // A menu ignores clicks for its first moments, but not the keyboard.
    await this.page.keyboard.press('Enter');
    await this.parkPointer();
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
}
