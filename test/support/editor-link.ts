import type { Page } from 'playwright-core';
import { eventually } from './scratch';

/** Runs in each window before the editor does. While `window.held` is set, incoming messages pile up in it. */
export const HOLDABLE_SOCKETS = `{
  const listen = WebSocket.prototype.addEventListener;
  WebSocket.prototype.addEventListener = function (type, listener, options) {
    const holding = (event) => {
      if (window.held) held.set(listener, [...(held.get(listener) ?? []), event.data]);
      else listener(event);
    };
    listen.call(this, type, type === 'message' ? holding : listener, options);
  };
}`;

const HELD_TEXT = 'new Blob([...held.values()].flat()).text()';

const RELEASE = `{
  const packets = window.held;
  window.held = undefined;
  for (const [listener, parts] of packets) listener({ data: new Blob(parts) });
}`;

/**
 * Runs `work` while the window hears nothing from its extension host, and then delivers all in one packet,
 * as on a busy machine or a slow network. What the window sends still arrives.
 */
export async function whileHostIsUnheard(
  page: Page,
  work: (sent: (text: string) => Promise<unknown>) => unknown,
) {
  await page.evaluate('void (window.held = new Map())');
  try {
    await work((text) =>
      eventually(`the host to send "${text}"`, async () =>
        (await page.evaluate<string>(HELD_TEXT)).includes(text),
      ),
    );
  } finally {
    await page.evaluate(RELEASE);
  }
}
