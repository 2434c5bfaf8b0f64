import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { CACHE, hasScreen, ROOT } from '../../scripts/toolchain/cache';
import { startEditorServer, writeSettings } from '../../scripts/toolchain/editor-server';
import { launchBrowser, newEditorContext } from '../support/editor-browser';
import { TEST_SETTINGS } from '../support/editor-environment';
import { scratchFolder } from '../support/scratch';

interface Run {
  suite: string;
  /** The folder of another extension to load beside ours. */
  forerunner: string;
  /** A `.code-workspace` file: only with one can folders come and go while the host runs. */
  workspace: string;
  env: NodeJS.ProcessEnv;
}

/** Runs the suite in desktop VS Code where that can be shown and downloaded, and else in code-server. */
export async function runInEditor(run: Run) {
  const profile = scratchFolder('host');
  writeSettings(profile, TEST_SETTINGS);
  const desktop = await desktopEditor();
  await (desktop ? inDesktop(desktop, profile, run) : inCodeServer(profile, run));
}

async function desktopEditor() {
  const { TOWER_TEST_EDITOR: wanted, TOWER_VSCODE: version } = process.env;
  if (wanted ? wanted !== 'desktop' : !hasScreen()) return undefined;
  try {
    return await downloadAndUnzipVSCode({ version, cachePath: join(CACHE, 'vscode') });
  } catch (error) {
    if (wanted) throw error;
    console.log(`VS Code could not be downloaded, so code-server runs the suite. ${error}`);
    return undefined;
  }
}

async function inDesktop(vscodeExecutablePath: string, profile: string, run: Run) {
  const { suite, forerunner, workspace, env } = run;
  await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: [ROOT, forerunner],
    extensionTestsPath: suite,
    extensionTestsEnv: { ...env, ELECTRON_RUN_AS_NODE: undefined },
    launchArgs: [workspace, '--disable-extensions', `--user-data-dir=${join(profile, 'data')}`],
  });
}

async function inCodeServer(profile: string, { suite, forerunner, workspace, env }: Run) {
  // The address of a window can name only one extension, so the other is installed.
  cpSync(forerunner, join(profile, 'extensions/forerunner'), { recursive: true });
  const server = await startEditorServer({ profile, env });
  const browser = await launchBrowser();
  try {
    const page = await (await newEditorContext(browser, { viewport: { width: 800, height: 600 } })).newPage();
    const errors: string[] = [];
    await page.exposeFunction(
      'codeAutomationLog',
      (level, args) => level === 'error' && errors.push(...args),
    );
    const remote = (path: string) => `vscode-remote://${new URL(server.url).host}${path}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(ROOT)],
      ['extensionTestsPath', remote(suite)],
    ]);
    const exitCode = await new Promise((resolve, reject) => {
      page
        .exposeFunction('codeAutomationExit', resolve)
        .then(() => page.goto(`${server.url}/?${new URLSearchParams({ workspace, payload })}`))
        .catch(reject);
    });
    if (exitCode !== 0) throw new Error(`The suite did not run:\n${errors.join('\n')}`);
  } finally {
    await browser.close();
    await server.stop();
  }
}
