import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { programsOnPath } from '../../platform/programs';

interface Tool {
  /** Where one of these is on PATH or in the worktree, a cache that is not there yet is made. */
  programs: string[];
  caches: (string | undefined)[];
}

/**
 * The folders where package managers keep what they download. A folder that also holds programs, settings or
 * credentials, such as ~/.cargo or ~/.m2, is never listed whole.
 */
export function packageCaches(
  env: NodeJS.ProcessEnv,
  home: string,
  worktree: string,
  platform = process.platform,
): string[] {
  const isUsed = (program: string): boolean =>
    programsOnPath(program, env).length > 0 || existsSync(join(worktree, program));
  return toolsOf(env, home, platform === 'darwin').flatMap(({ programs, caches }) => {
    const named = caches.filter((path) => path !== undefined);
    return programs.some(isUsed) ? named : named.filter((path) => existsSync(path));
  });
}

function toolsOf(env: NodeJS.ProcessEnv, home: string, isMac: boolean): Tool[] {
  const set = (...names: string[]): string | undefined =>
    names.map((name) => env[name]).find((value) => value !== undefined && isAbsolute(value));
  const npmSetting = (name: string, tool = 'npm'): string | undefined =>
    set(`${tool}_config_${name}`, `${tool}_config_${name}`.toUpperCase());
  const under = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));
  const xdgCache = set('XDG_CACHE_HOME') ?? join(home, '.cache');
  const cache = isMac ? join(home, 'Library/Caches') : xdgCache;
  const data = set('XDG_DATA_HOME') ?? join(home, isMac ? 'Library' : '.local/share');
  const goPath = set('GOPATH')?.split(':')[0] ?? join(home, 'go');
  const tool = (programs: string, ...caches: Tool['caches']): Tool => ({
    programs: programs.split(' ').filter(Boolean),
    caches,
  });

  return [
    tool('npm', npmSetting('cache') ?? join(home, '.npm'), join(cache, 'node-gyp')),
    tool('corepack', set('COREPACK_HOME') ?? join(xdgCache, 'node/corepack')),
    tool(
      'pnpm pnpm-lock.yaml',
      npmSetting('store_dir', 'pnpm') ??
        npmSetting('store_dir') ??
        join(set('PNPM_HOME') ?? join(data, 'pnpm'), 'store'),
      npmSetting('cache_dir', 'pnpm') ??
        npmSetting('cache_dir') ??
        join(set('XDG_CACHE_HOME') ?? cache, 'pnpm'),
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
    tool('poetry', set('POETRY_CACHE_DIR') ?? join(cache, 'pypoetry')),
    tool('pipenv', set('PIPENV_CACHE_DIR') ?? join(cache, 'pipenv')),
    tool('pdm', set('PDM_CACHE_DIR') ?? join(cache, 'pdm')),
    tool('cargo', ...under(set('CARGO_HOME') ?? join(home, '.cargo'), 'registry', 'git')),
    tool(
      'go',
      set('GOMODCACHE') ?? join(goPath, 'pkg/mod'),
      join(goPath, 'pkg/sumdb'),
      set('GOCACHE') ?? join(cache, 'go-build'),
    ),
    tool(
      'gradle gradlew',
      ...under(
        set('GRADLE_USER_HOME') ?? join(home, '.gradle'),
        ...['caches', 'wrapper', 'daemon', 'native', 'notifications', 'workers', '.tmp'],
      ),
    ),
    tool('mvn mvnw', ...under(join(home, '.m2'), 'repository', 'wrapper')),
    tool('dotnet', set('NUGET_PACKAGES') ?? join(home, '.nuget/packages')),
    tool('composer', set('COMPOSER_CACHE_DIR') ?? join(cache, 'composer')),
    tool('bundle', set('BUNDLE_USER_CACHE') ?? join(home, '.bundle/cache')),
    tool('ccache', set('CCACHE_DIR') ?? join(cache, 'ccache')),
  ];
}
