import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import which from 'which';
import { cached, execute, ROOT } from './cache';

const INSTALLED = [
  'chromium-headless-shell',
  'chromium',
  'google-chrome',
  'chromium-browser',
  'microsoft-edge',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

/** A Chromium: the one that `TOWER_CHROMIUM` names, an installed one, or else one put into the cache. */
export async function chromiumPath(): Promise<string> {
  const found =
    process.env.TOWER_CHROMIUM ?? INSTALLED.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (found) return found;
  const isDebian =
    existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  return isDebian ? fromDebian() : fromPlaywright();
}

/** Unpacks Debian's package and those that it lacks here. That needs no root and changes nothing outside. */
async function fromDebian() {
  const folder = await cached('chromium-debian', (into) => {
    const downloads = join(into, 'apt');
    mkdirSync(join(downloads, 'lists/partial'), { recursive: true });
    const own = [`Dir::State::lists=${downloads}/lists`, `Dir::Cache=${downloads}`, 'Debug::NoLocking=1'];
    const apt = (...args: string[]) =>
      execute('apt-get', [...own.flatMap((option) => ['-o', option]), ...args], downloads);
    apt('update');
    const plan = apt('install', '--simulate', '--no-install-recommends', 'chromium');
    const lacking = [...plan.matchAll(/^Inst (\S+) \(/gm)].map(([, name]) => name);
    apt('download', ...new Set(['chromium', 'chromium-common', ...lacking]));
    for (const file of readdirSync(downloads).filter((name) => name.endsWith('.deb'))) {
      execute('dpkg', ['--extract', file, into], downloads);
    }
    rmSync(downloads, { recursive: true });
    const launcher = `#!/bin/sh
here=$(dirname "$0")
for libraries in "$here"/lib/*-linux-gnu "$here"/usr/lib/*-linux-gnu "$here"/usr/lib/*-linux-gnu/pulseaudio; do
  export LD_LIBRARY_PATH="$libraries\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
exec "$here/usr/lib/chromium/chromium" "$@"
`;
    writeFileSync(join(into, 'chromium'), launcher, { mode: 0o755 });
  });
  return join(folder, 'chromium');
}

async function fromPlaywright() {
  const folder = await cached('chromium-playwright', (into) => {
    const args = [join(ROOT, 'node_modules/playwright-core/cli.js'), 'install', '--only-shell', 'chromium'];
    execute(process.execPath, args, ROOT, { PLAYWRIGHT_BROWSERS_PATH: into });
  });
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const program = files.find((file) =>
    /^(chrome-headless-shell|headless_shell)(\.exe)?$/.test(basename(file)),
  );
  if (!program) {
    throw new Error(`No browser was found in ${folder}. Set TOWER_CHROMIUM to a Chromium or Chrome.`);
  }
  return join(folder, program);
}
