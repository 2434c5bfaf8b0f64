import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import { isWithin } from '../../platform/files';

/** Set by an activated environment, a shell or `npm run`, and true only of the folder where that happened. */
const OF_ONE_FOLDER =
  /^(VIRTUAL_ENV(_PROMPT)?|POETRY_ACTIVE|PIPENV_ACTIVE|PWD|OLDPWD|INIT_CWD|npm_(package_.*|lifecycle_.*|command|config_local_prefix))$/;

/** These tell a tool where to find code, or where to install it. */
const POINTS_AT_CODE =
  /^(\w*PATH|PYTHONHOME|CONDA_PREFIX|UV_PROJECT(_ENVIRONMENT)?|PIPENV_PIPFILE|BUNDLE_GEMFILE|GEM_HOME|RUBYLIB|PERL5LIB|CARGO_TARGET_DIR|GOWORK)$/i;

/**
 * An environment for a program in a worktree, from which it cannot reach the code or the installs in these other
 * folders by accident. It would test the wrong files, or repoint the user's own environment.
 */
export function isolatedFrom(folders: readonly string[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // Where the repository is the home folder, every tool of the user's lies inside it.
  const foreign = [...folders, ...(env.VIRTUAL_ENV ? [realPath(env.VIRTUAL_ENV)] : [])].filter(
    (folder) => !isWithin(folder, realPath(homedir())),
  );
  const isForeign = (entry: string): boolean =>
    isAbsolute(entry) &&
    foreign.some((folder) => [entry, realPath(entry)].some((path) => isWithin(folder, path)));

  const entries = Object.entries(env).flatMap(([name, value = '']): [string, string][] => {
    if (OF_ONE_FOLDER.test(name)) return [];
    if (!POINTS_AT_CODE.test(name)) return [[name, value]];
    const kept = value.split(delimiter).filter((entry) => !isForeign(entry));
    return kept.length > 0 ? [[name, kept.join(delimiter)]] : [];
  });
  return Object.fromEntries(entries);
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
