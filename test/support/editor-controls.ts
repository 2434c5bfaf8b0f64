import type { Locator, Page } from 'playwright-core';
import { eventually } from './scratch';

type Text = string | RegExp;

export const KEYBINDINGS = [{ key: 'shift+f7', command: 'notifications.clearAll' }];

/** For an attempt that is made again if it runs out of time. */
const succeeds = (attempt: Promise<unknown>) =>
  attempt.then(
    () => true,
    () => false,
  );

/** The palette, the trees, notifications and the other parts of a window, used as a person would use them. */
export class Controls {
  private lastClick?: () => Promise<unknown>;

  constructor(readonly page: Page) {}

  /** Runs a command from the palette by its whole label, such as `Tower: New Mission…`. */
  async command(label: string) {
    this.lastClick = undefined;
    const whole = new RegExp(`^${label.replace(/[().]/g, '\\$&')}$`);
    const row = this.choices.filter({ has: this.page.locator('.label-name', { hasText: whole }) }).first();
    // The palette lists what exists when it opens, and closes when anything takes the focus, so it is retried.
    await eventually(`the command "${label}"`, async () => {
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      return succeeds(
        this.input
          .fill(`>${label}`, { timeout: 3000 })
          .then(() => row.waitFor({ timeout: 3000 }))
          .then(() => row.click({ timeout: 15_000 })),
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
    await this.question(question).waitFor();
  }

  private question(text: string) {
    const hinted = this.quickInput.getByPlaceholder(text);
    return hinted.or(this.quickInput.getByText(text)).filter({ visible: true }).first();
  }

  async answer(question: string, text: string) {
    await this.asked(question);
    await this.input.fill(text);
    await this.input.press('Enter');
    // The box stays until the extension host has validated the text. Opening the palette before that cancels it.
    await eventually(`the answer to "${question}" to be taken or refused`, async () => {
      if (!(await this.question(question).isVisible())) return true;
      const isRefused = await this.quickInput.locator('.monaco-inputbox.error').isVisible();
      return isRefused || (await this.input.inputValue()) !== text;
    });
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
    return this.insist(this.row(text), () => this.row(text).click());
  }

  clickOnRow(text: Text, action: string) {
    return this.insist(this.row(text), () => this.clickOn(this.row(text), action));
  }

  /** Clicks one of the buttons that a row or a comment shows under the pointer. */
  async clickOn(owner: Locator, action: string) {
    const button = owner.getByRole('button', { name: action });
    // Whatever moves or is drawn again loses the pointer, and its buttons with it.
    await eventually(`"${action}" on ${owner}`, async () => {
      await owner.hover();
      // A click that lands and then runs out of time would be made twice, so only the hover is hurried.
      return succeeds(button.hover({ timeout: 2000 }).then(() => button.click({ timeout: 15_000 })));
    });
  }

  /** Points at something until the sign shows. A pointer that stands still tells a new element nothing. */
  async hoverUntil(target: Locator, sign: Locator) {
    await eventually(`${sign} under the pointer`, async () => {
      await target.hover({ position: { x: 20, y: 5 } });
      await target.hover({ position: { x: 9, y: 5 } });
      return succeeds(sign.waitFor({ timeout: 2000 }));
    });
  }

  contextMenu(target: Locator, item: string) {
    return this.insist(target, async () => {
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
  private async insist(target: Locator, click: () => Promise<unknown>) {
    // The click before this one may be what brings the target, and is watched until then.
    await target.waitFor();
    this.lastClick = click;
    await this.parkPointer();
    await click();
    await this.parkPointer();
    const question = this.quickInput.getByPlaceholder(/which (mission|finding)/i).filter({ visible: true });
    const complaint = this.notification('command not found');
    const again = async () => {
      if (this.lastClick !== click) return;
      await ((await question.isVisible()) ? question.press('Escape') : this.clearNotifications());
      await this.insist(target, click);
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
}
