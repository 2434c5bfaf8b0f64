import { chromium } from 'playwright-core';
import { chromiumPath } from '../../scripts/toolchain/chromium';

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
