import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { chromiumPath } from '../../scripts/toolchain/chromium';

export const PATIENCE_MS = Number(process.env.TOWER_TEST_PATIENCE_MS ?? 90_000);

/** A headless Chromium that can reach nothing but loopback. */
export async function launchBrowser() {
  return chromium.launch({
    executablePath: await chromiumPath(),
    args: [
      '--disable-gpu',
      // No page lives long enough to pay back optimising its code, or collecting its garbage often.
      '--js-flags=--no-opt --no-maglev --min-semi-space-size=64 --max-semi-space-size=64',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
    ],
  });
}

/** Without a graphics card, one spinner keeps a core busy. */
const NO_ANIMATIONS = `if (window === top) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('*, ::before { animation: none !important }');
  document.adoptedStyleSheets = [sheet];
}`;

/** A place for the editor's windows. */
export async function newEditorContext(browser: Browser, options: BrowserContextOptions) {
  const context = await browser.newContext({
    ...options,
    // On loopback, compressing the editor's code takes longer than sending it.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.addInitScript(NO_ANIMATIONS);
  return context;
}
