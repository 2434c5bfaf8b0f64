import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { expandHome } from '../../platform/files';
import { programsOnPath } from '../../platform/programs';

export interface SandboxPlace {
  path: string;
  mayWrite: boolean;
}

interface Tool {
  /** Programs on PATH, or files in the worktree. With one of them, a cache that is not there yet is made. */
  signs: string[];
  caches: (string | undefined)[];
}

/**
 * The folders where package managers keep what they download. A folder that also holds programs, settings or
 * credentials, such as ~/.cargo or ~/.m2, is never listed whole.
 */
export function packageCaches(
  env: NodeJS.ProcessEnv,
  home: string,
  { path: worktree, mayWrite }: SandboxPlace,
): string[] {
  const isUsed = (sign: string): boolean =>
    mayWrite && (programsOnPath(sign, env).length > 0 || existsSync(join(worktree, sign)));
  return toolsOf(env, home, process.platform === 'darwin').flatMap(({ signs, caches }) => {
    const named = caches.filter((path) => path !== undefined);
    return signs.some(isUsed) ? named : named.filter((path) => existsSync(path));
  });
}

/**
 * The worktree is a mount of its own in the sandbox. So for a project in a subfolder, pnpm would start a new store
 * in the worktree, unless it is told where its store is. npm warns of this variable, so its projects go without.
 */
export function pnpmVariables(
  env: NodeJS.ProcessEnv,
  home: string,
  worktree: string,
): Record<string, string> {
  if (programsOnPath('pnpm', env).length === 0 || existsSync(join(worktree, 'package-lock.json'))) return {};
  const store = pnpmStore(env, home, process.platform === 'darwin');
  return { npm_config_store_dir: store, pnpm_config_store_dir: store };
}

/**
 * Has pnpm and uv copy packages into a worktree. They would hard-link them, and an agent's edit of a dependency
 * would then reach the checkout's copy through any sandbox.
 */
export function copyingVariables(worktree: string): Record<string, string> {
  const method = 'clone-or-copy';
  const pnpm = { npm_config_package_import_method: method, pnpm_config_package_import_method: method };
  return {
    ...(!existsSync(join(worktree, 'package-lock.json')) && pnpm),
    ...(process.platform === 'linux' && { UV_LINK_MODE: 'copy' }),
  };
}

function pnpmStore(env: NodeJS.ProcessEnv, home: string, isMac: boolean): string {
  const data = folderIn(env, 'XDG_DATA_HOME') ?? join(home, isMac ? 'Library' : '.local/share');
  return npmFolder(env, home, 'store-dir') ?? join(folderIn(env, 'PNPM_HOME') ?? join(data, 'pnpm'), 'store');
}

function folderIn(env: NodeJS.ProcessEnv, ...names: string[]): string | undefined {
  return names.map((name) => env[name]).find((value) => value !== undefined && isAbsolute(value));
}

/** A setting of npm or pnpm, from the variables or the user's own files. A worktree's `.npmrc` is an agent's to edit. */
function npmFolder(env: NodeJS.ProcessEnv, home: string, key: string): string | undefined {
  const names = ['pnpm', 'npm'].map((tool) => `${tool}_config_${key.replace('-', '_')}`);
  const config = folderIn(env, 'XDG_CONFIG_HOME') ?? join(home, '.config');
  const files = [join(home, '.npmrc'), join(config, 'pnpm/rc'), join(home, 'Library/Preferences/pnpm/rc')];
  const written = new RegExp(`^${key} *= *(~?/.*?)\\s*$`, 'm').exec(files.map(textOf).join('\n'))?.[1];
  return (
    folderIn(env, ...names, ...names.map((name) => name.toUpperCase())) ??
    (written && expandHome(written, home))
  );
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function toolsOf(env: NodeJS.ProcessEnv, home: string, isMac: boolean): Tool[] {
  const set = (...names: string[]): string | undefined => folderIn(env, ...names);
  const under = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));
  const xdgCache = set('XDG_CACHE_HOME') ?? join(home, '.cache');
  const cache = isMac ? join(home, 'Library/Caches') : xdgCache;
  const data = set('XDG_DATA_HOME') ?? join(home, isMac ? 'Library' : '.local/share');
  const goPath = set('GOPATH')?.split(':')[0] ?? join(home, 'go');
  const tool = (signs: string, ...caches: Tool['caches']): Tool => ({
    signs: signs.split(' '),
    caches,
  });

  return [
    tool('npm', npmFolder(env, home, 'cache') ?? join(home, '.npm'), join(cache, 'node-gyp')),
    tool('corepack', set('COREPACK_HOME') ?? join(xdgCache, 'node/corepack')),
    tool(
      'pnpm pnpm-lock.yaml',
      pnpmStore(env, home, isMac),
      npmFolder(env, home, 'cache-dir') ?? join(set('XDG_CACHE_HOME') ?? cache, 'pnpm'),
    ),
    tool(
      'yarn yarn.lock',
      set('YARN_CACHE_FOLDER') ?? join(cache, isMac ? 'Yarn' : 'yarn'),
      set('YARN_GLOBAL_FOLDER') ??
        join(set('XDG_DATA_HOME') ? join(data, 'yarn') : join(home, '.yarn'), 'berry'),
    ),
    tool(
      'bun',
      set('BUN_INSTALL_CACHE_DIR') ?? join(set('BUN_INSTALL') ?? join(home, '.bun'), 'install/cache'),
    ),
    tool('deno', set('DENO_DIR') ?? join(cache, 'deno')),
    tool('pip pip3', set('PIP_CACHE_DIR') ?? join(cache, 'pip')),
    tool('uv', set('UV_CACHE_DIR') ?? join(xdgCache, 'uv')),
    tool('poetry.lock', set('POETRY_CACHE_DIR') ?? join(cache, 'pypoetry')),
    tool('Pipfile', set('PIPENV_CACHE_DIR') ?? join(cache, 'pipenv')),
    tool('pdm.lock', set('PDM_CACHE_DIR') ?? join(cache, 'pdm')),
    tool('cargo', ...under(set('CARGO_HOME') ?? join(home, '.cargo'), 'registry', 'git')),
    tool(
      'go.mod go.work',
      set('GOMODCACHE') ?? join(goPath, 'pkg/mod'),
      join(goPath, 'pkg/sumdb'),
      set('GOCACHE') ?? join(cache, 'go-build'),
    ),
    tool(
      'gradlew build.gradle build.gradle.kts',
      ...under(
        set('GRADLE_USER_HOME') ?? join(home, '.gradle'),
        ...['caches', 'wrapper', 'daemon', 'native', 'notifications', 'workers', '.tmp'],
      ),
    ),
    tool('pom.xml', ...under(join(home, '.m2'), 'repository', 'wrapper')),
    tool('dotnet', set('NUGET_PACKAGES') ?? join(home, '.nuget/packages')),
    tool('composer.json', set('COMPOSER_CACHE_DIR') ?? join(cache, 'composer')),
    tool('Gemfile', set('BUNDLE_USER_CACHE') ?? join(home, '.bundle/cache')),
    tool('ccache', set('CCACHE_DIR') ?? join(cache, 'ccache')),
  ];
}
