import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { killTree, TREE_MARK } from '../../src/platform/process-tree';
import { execute } from './cache';
import { codeServer } from './tools';

/** Keeps a new profile quiet: no start page, no chat, and nothing fetched in the background. */
const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.enableExperiments': false,
  'chat.disableAIFeatures': true,
  'chat.commandCenter.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
};

export interface ServerOptions {
  /** The folder for the editor's settings, state and extensions. */
  profile: string;
  vsix?: string;
  /** Without one, anyone on this machine can get in, which suits tests only. */
  password?: string;
  port?: number;
  locale?: 'zh-cn';
  /** Asks whether to trust a folder, where otherwise each is trusted. */
  workspaceTrust?: boolean;
  env?: NodeJS.ProcessEnv;
}

export function writeSettings(profile: string, settings: object) {
  mkdirSync(join(profile, 'data/User'), { recursive: true });
  writeFileSync(
    join(profile, 'data/User/settings.json'),
    JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2),
  );
}

/** Starts code-server on loopback, with the extension installed. */
export async function startEditorServer(options: ServerOptions) {
  const { profile, password, locale } = options;
  const { node, entry } = await codeServer();
  const config = join(profile, 'code-server.yaml');
  const access = password ? { auth: 'password', password } : { auth: 'none' };
  mkdirSync(profile, { recursive: true });
  writeFileSync(config, JSON.stringify(access), { mode: 0o600 });
  const args = [entry, '--config', config, '--user-data-dir', join(profile, 'data')];
  args.push('--extensions-dir', join(profile, 'extensions'));
  // In a terminal of another editor, code-server would hand its work to that one. PORT and PASSWORD overrule its flags.
  const unset = {
    VSCODE_IPC_HOOK_CLI: undefined,
    CODE_SERVER_PARENT_PID: undefined,
    PORT: undefined,
    PASSWORD: undefined,
  };
  // VSCODE_CLI keeps a login shell's profile from overruling this environment, with its PATH or a real API key.
  const env = { ...options.env, ...unset, EXTENSIONS_GALLERY: '{}', VSCODE_CLI: '1' };
  if (options.vsix) execute(node, [...args, '--install-extension', options.vsix, '--force'], profile, env);
  if (locale) writeLanguagePack(join(profile, 'data'), locale);

  args.push('--bind-addr', `127.0.0.1:${options.port ?? 0}`);
  args.push('--disable-telemetry', '--disable-update-check', '--disable-proxy');
  if (!options.workspaceTrust) args.push('--disable-workspace-trust');
  if (locale) args.push('--locale', locale);
  const mark = randomUUID();
  const server = spawn(node, args, {
    cwd: profile,
    env: { ...process.env, ...env, [TREE_MARK]: mark },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  let output = '';
  const exited = new Promise((resolve) => server.once('exit', resolve));
  const url = await new Promise<string>((resolve, reject) => {
    server.once('error', reject);
    void exited.then(() => reject(new Error(`code-server did not start:\n${output}`)));
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (chunk) => {
        output = (output + chunk).slice(-20_000);
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
  });
  const pid = Number(server.pid);
  const lastResort = () => server.exitCode === null && server.signalCode === null && process.kill(-pid);
  process.once('exit', lastResort);
  return {
    url,
    exited,
    async stop() {
      await killTree({ pid, mark });
      process.off('exit', lastResort);
    },
  };
}

/** An empty language pack. The editor's own words stay English, and extensions get the language. */
function writeLanguagePack(data: string, locale: string) {
  const translations = join(data, 'empty.i18n.json');
  writeFileSync(translations, JSON.stringify({ contents: {} }));
  const extensions = [{ extensionIdentifier: { id: 'empty.language-pack' }, version: '1.0.0' }];
  const pack = { hash: 'empty', label: locale, extensions, translations: { vscode: translations } };
  writeFileSync(join(data, 'languagepacks.json'), JSON.stringify({ [locale]: pack }));
}
