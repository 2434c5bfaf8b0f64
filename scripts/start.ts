import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';
import { startDemo } from './demo/demo';
import { CACHE, execute, hasScreen } from './toolchain/cache';
import { startEditorServer, writeSettings } from './toolchain/editor-server';
import { vsix } from './toolchain/vsix';

interface Session {
  folder: string;
  profile: string;
  workspaceTrust: boolean;
  settings?: object;
  env?: NodeJS.ProcessEnv;
  stop?: () => Promise<void>;
}

/** `npm start` opens the scripted demo, and `npm start -- <folder>` a repository of one's own. */
export async function main([folder, ...extra]: string[]) {
  if (extra.length > 0 || folder?.startsWith('-')) throw new Error('Usage: npm start [-- <folder>]');
  const own = folder === undefined ? undefined : ownFolder(folder);
  console.log('Building the extension…');
  const extension = vsix();
  const session = own ?? (await demo());
  try {
    if (!existsSync(session.profile)) writeSettings(session.profile, session.settings ?? {});
    const code = desktopEditor();
    await (code ? inDesktop(code, extension, session) : inBrowser(extension, session));
  } finally {
    await session.stop?.();
  }
}

function ownFolder(path: string): Session {
  // npm runs scripts in the project's folder, and names the one that the user was in.
  const folder = resolve(process.env.INIT_CWD ?? '.', path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder. Name a git repository, or nothing for the demo.`);
  }
  return { folder, profile: join(CACHE, 'profile'), workspaceTrust: true };
}

async function demo(): Promise<Session> {
  const home = join(CACHE, 'demo');
  const session = { ...(await startDemo(home)), profile: join(home, 'profile'), workspaceTrust: false };
  console.log(`This demo runs real DSH against a scripted model: no API key, no tokens spent.`);
  console.log(`It goes on where you left it. To start over, delete ${home}.`);
  return session;
}

/** In a remote window's terminal `code` only talks to that window, and cannot open a profile of its own. */
function desktopEditor() {
  const code = hasScreen() ? which.sync('code', { nothrow: true }) : null;
  return code?.includes('remote-cli') || process.env.WSL_DISTRO_NAME ? null : code;
}

async function inDesktop(code: string, extension: string, { folder, profile, workspaceTrust, env }: Session) {
  const args = ['--user-data-dir', join(profile, 'data'), '--extensions-dir', join(profile, 'extensions')];
  execute(code, [...args, '--install-extension', extension, '--force']);
  if (!workspaceTrust) args.push('--disable-workspace-trust');
  console.log('Opening VS Code with a profile of its own. Close its window to stop.');
  const options = { env: { ...process.env, ...env }, stdio: 'inherit' } as const;
  await once(spawn(code, [...args, '--new-window', '--wait', folder], options), 'exit');
}

async function inBrowser(extension: string, session: Session) {
  if (process.platform === 'win32') {
    throw new Error('Install VS Code, with `code` on the PATH, and try again.');
  }
  const password = randomBytes(12).toString('base64url');
  const port = Number(process.env.TOWER_EDITOR_PORT ?? 0);
  const server = await startEditorServer({ ...session, vsix: extension, password, port });
  console.log(
    `\n  Open      ${server.url}/?folder=${encodeURIComponent(session.folder).replaceAll('%2F', '/')}`,
  );
  console.log(`  Password  ${password}\n\nPress Ctrl+C to stop.`);
  // npm passes Ctrl+C on, so it comes twice, and the second must not cut the clean-up short.
  const stopped = new Promise((done) =>
    ['SIGINT', 'SIGTERM', 'SIGHUP'].forEach((signal) => process.on(signal, done)),
  );
  await Promise.race([server.exited, stopped]);
  await server.stop();
}
