import type { Page } from 'playwright-core';
import { eventually } from './scratch';

/** Runs in each window before the editor does. While `window.held` is set, incoming messages pile up in it. */
export const HOLDABLE_SOCKETS = `{
  const listen = WebSocket.prototype.addEventListener;
  WebSocket.prototype.addEventListener = function (type, listener, options) {
    const holding = (event) => {
      if (window.held) held.push({ listener, data: event.data });
      else listener(event);
    };
    listen.call(this, type, type === 'message' ? holding : listener, options);
  };
}`;

const HELD_TEXT = 'new Blob(held.map(({ data }) => data)).text()';

/** Delivers the held messages that came before the first one with this text, and says whether that one has come. */
const deliverUpTo = (text: string) => `(async () => {
  while (held.length > 0) {
    if ((await held[0].data.text()).includes(${JSON.stringify(text)})) return true;
    const { listener, data } = held.shift();
    listener({ data });
  }
  return false;
})()`;

const RELEASE = `{
  const bySocket = Map.groupBy(held, ({ listener }) => listener);
  window.held = undefined;
  for (const [listener, messages] of bySocket) listener({ data: new Blob(messages.map(({ data }) => data)) });
}`;

interface Link {
  /**
   * Waits for the host to send this text, and holds only that message and the later ones.
   * The window must hear the earlier ones: a tree sends no redraw until the window has taken in the one before.
   */
  holdFrom(text: string): Promise<unknown>;
  /** Waits for the host to send this text, and goes on holding everything. */
  sent(text: string): Promise<unknown>;
}

/**
 * Runs `work` while the window hears nothing from its extension host, and then delivers all in one packet,
 * as on a busy machine or a slow network. What the window sends still arrives.
 */
export async function whileHostIsUnheard(page: Page, work: (link: Link) => unknown) {
  await page.evaluate('void (window.held = [])');
  try {
    await work({
      holdFrom: (text) => eventually(`the host to send ${text}`, () => page.evaluate(deliverUpTo(text))),
      sent: (text) =>
        eventually(`the host to send ${text}`, async () =>
          (await page.evaluate<string>(HELD_TEXT)).includes(text),
        ),
    });
  } finally {
    await page.evaluate(RELEASE);
  }
}
