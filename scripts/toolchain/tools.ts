import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import which from 'which';
import { NEWEST_TESTED_DSH } from '../../src/agents/dsh/advice';
import { CACHE, cached, execute, isCached, ROOT } from './cache';

const CONDA_CODE_SERVER = 'code-server=4.114.0';
export const NEWEST_TESTED_GIT = '2.56.0';
const GITEA = '1.25.5';
const NPM_CODE_SERVER = '4.117.0';
const NPM_NODE = 'node@22.23.3';
const OPENCODE = '1.19.5';
const QUIET = ['--no-audit', '--no-fund'];

/** A program that runs as `node entry`. */
export interface NodeProgram {
  node: string;
  entry: string;
}

/** A Node that is new enough for DSH: the running one where it will do. */
async function modernNode(): Promise<string> {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
  if (hasConda()) return (await condaCodeServer()).node;
  const folder = await cached('node', (into) => npmInstall(into, [NPM_NODE]));
  return join(folder, 'node_modules/node/bin', process.platform === 'win32' ? 'node.exe' : 'node');
}

/** The pinned DSH. With `path` as the PATH variable, `dsh` is found as a user's own would be. */
export async function dsh(): Promise<NodeProgram & { path: string }> {
  const modules = await lockedPackages('dsh', ['--legacy-peer-deps']);
  const node = await modernNode();
  return {
    node,
    entry: join(modules, '@deepseek-ai/dsh/lib/bin.js'),
    path: pathWith(dirname(node), join(modules, '.bin')),
  };
}

/** DeepSeek's own build of the newest tested DSH, from PyPI, as pip installs it for a user. */
export async function newestDsh(): Promise<{ program: string; path: string }> {
  const isWindows = process.platform === 'win32';
  const programs = (folder: string) => join(folder, isWindows ? 'Scripts' : 'bin');
  const folder = await cached(`dsh-${NEWEST_TESTED_DSH}`, (into) => {
    const wheel = `deepseek-harness-runtime-bin==${NEWEST_TESTED_DSH.replace('-rc.', 'rc')}`;
    execute(isWindows ? 'python' : 'python3', ['-m', 'venv', into]);
    execute(join(programs(into), 'python'), ['-m', 'pip', 'install', '--only-binary=:all:', wheel]);
  });
  return { program: join(programs(folder), 'dsh'), path: pathWith(programs(folder)) };
}

/** A PATH that finds conda-forge's build of the newest tested git first. */
export async function newestGitPath(): Promise<string> {
  const prefix = await condaPackage(`git-${NEWEST_TESTED_GIT}`, `git=${NEWEST_TESTED_GIT}`);
  return pathWith(join(prefix, 'bin'));
}

/** conda-forge's build of Gitea. */
export async function giteaProgram(): Promise<string> {
  return join(await condaPackage(`gitea-${GITEA}`, `gitea=${GITEA}`), 'bin/gitea');
}

/** The file in which GitHub describes its REST API. The 400 MB of variants that come with it are not kept. */
export async function gitHubDescription(): Promise<string> {
  const file = 'api.github.com.json';
  const modules = await lockedPackages('github', [], (installed) => {
    renameSync(join(installed, '@octokit/openapi/generated', file), join(installed, file));
    rmSync(join(installed, '@octokit'), { recursive: true });
  });
  return join(modules, file);
}

/** The folder that holds `pnpm`, which `dsh plugin add` runs. */
export async function pnpmFolder(): Promise<string> {
  return join(await lockedPackages('pnpm', []), '.bin');
}

/** The real Agent Client Protocol agent that the tests run. */
export async function acpAgent(): Promise<NodeProgram> {
  const modules = await lockedPackages('acp', ['--omit=optional']);
  return { node: await modernNode(), entry: join(modules, '@qwen-code/qwen-code/cli.js') };
}

/** A PATH on which Claude Code's and Codex's adapters, Gemini CLI and OpenCode are found, with a Node for them. */
export async function codingAgentsPath(): Promise<string> {
  const system = process.platform === 'win32' ? 'windows' : process.platform;
  // A lockfile for `opencode-ai` would have to list its build for every system. This one has no dependencies.
  const build = `opencode-${system}-${process.arch}`;
  const opencode = await cached(`opencode-${OPENCODE}`, (into) =>
    npmInstall(into, ['--ignore-scripts', `${build}@${OPENCODE}`]),
  );
  return pathWith(
    dirname(await modernNode()),
    join(await lockedPackages('agents', []), '.bin'),
    join(opencode, 'node_modules', build, 'bin'),
  );
}

/** VS Code's workbench and extension host as a server. `TOWER_CODE_SERVER` picks a release from npm. */
export function codeServer(): Promise<NodeProgram> {
  const version = process.env.TOWER_CODE_SERVER;
  return !version && hasConda() ? condaCodeServer() : npmCodeServer(version ?? NPM_CODE_SERVER);
}

function hasConda() {
  return isCached('code-server') || which.sync('micromamba', { nothrow: true }) !== null;
}

async function condaCodeServer() {
  const prefix = await condaPackage('code-server', CONDA_CODE_SERVER);
  return { node: join(prefix, 'bin/node'), entry: join(prefix, 'share/code-server/out/node/entry.js') };
}

function condaPackage(name: string, spec: string) {
  return cached(name, (into) => {
    if (!which.sync('micromamba', { nothrow: true })) {
      throw new Error(`${spec} comes from conda-forge. Install micromamba, and put it on PATH.`);
    }
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    // micromamba wants to make the folder itself.
    rmdirSync(into);
    execute('micromamba', ['create', '--yes', '--prefix', into, ...channel, spec]);
  });
}

async function npmCodeServer(version: string) {
  // Releases before 4.101 run on Node 20, and come without their native modules built.
  const isOld = Number(version.split('.')[1]) < 101;
  const node = isOld ? process.execPath : await modernNode();
  const folder = await cached(`code-server-${version}`, (into) => {
    // Its own install script insists on a compiler, so its steps are taken here.
    npmInstall(into, ['--ignore-scripts', `code-server@${version}`]);
    const editor = join(into, 'node_modules/code-server/lib/vscode');
    for (const part of [editor, join(editor, 'extensions')]) {
      execute('npm', ['install', '--ignore-scripts', '--omit=dev', ...QUIET], part);
    }
    if (!isOld) return;
    execute('npm', ['rebuild', 'argon2', '--build-from-source'], into);
    execute('npm', ['rebuild', 'native-watchdog', '@vscode/spdlog'], editor);
  });
  return { node, entry: join(folder, 'node_modules/code-server/out/node/entry.js') };
}

/** Installs `tools/<name>`. A changed lockfile gets a new folder, since the old one may be in use. */
async function lockedPackages(name: string, flags: string[], trim?: (modules: string) => void) {
  const source = join(ROOT, 'tools', name);
  const lockfile = readFileSync(join(source, 'package-lock.json'));
  const installed = join(CACHE, name, 'package-lock.json');
  const hasChanged = existsSync(installed) && !lockfile.equals(readFileSync(installed));
  const suffix = hasChanged ? `-${createHash('sha256').update(lockfile).digest('hex').slice(0, 8)}` : '';
  const folder = await cached(name + suffix, (into) => {
    for (const file of ['package.json', 'package-lock.json']) cpSync(join(source, file), join(into, file));
    execute('npm', ['ci', '--ignore-scripts', ...QUIET, ...flags], into);
    trim?.(join(into, 'node_modules'));
  });
  return join(folder, 'node_modules');
}

function npmInstall(folder: string, args: string[]) {
  writeFileSync(join(folder, 'package.json'), '{"private":true}');
  execute('npm', ['install', ...QUIET, ...args], folder);
}

function pathWith(...folders: string[]) {
  return [...folders, process.env.PATH].join(delimiter);
}
