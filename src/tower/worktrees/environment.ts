import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute } from 'node:path';
import { withoutEditorVariables, withoutForgeTokens } from '../../platform/environment';
import { isWithin } from '../../platform/files';
import { neutralEnvironment } from '../git/git';
import type { Worktree } from '../model/records';
import type { Context, Project } from '../runtime/context';
import { missionEnvironment } from './location';

/** Set by an activated environment, a shell or `npm run`, and true only of the folder where that happened. */
const OF_ONE_FOLDER =
  /^(VIRTUAL_ENV(_PROMPT)?|POETRY_ACTIVE|PIPENV_ACTIVE|PWD|OLDPWD|INIT_CWD|PROJECT_CWD|npm_(package_.*|lifecycle_.*|command|config_local_prefix))$/;

/** These tell a tool where to find code, or where to install it. */
const POINTS_AT_CODE =
  /^(\w*PATH|PYTHONHOME|CONDA_PREFIX|UV_PROJECT(_ENVIRONMENT)?|PIPENV_PIPFILE|BUNDLE_GEMFILE|GEM_HOME|RUBYLIB|PERL5LIB|CARGO_TARGET_DIR|GOWORK)$/i;

/** What a configured command or a hook runs with in a worktree. */
export function environmentIn(
  context: Pick<Context, 'repository' | 'environment'>,
  id: string,
  place: Pick<Worktree, 'path' | 'port'>,
): NodeJS.ProcessEnv {
  const { checkout, foundIn } = context.repository;
  const own = withoutForgeTokens(withoutEditorVariables(neutralEnvironment(context.environment)));
  return {
    ...isolatedFrom([checkout, foundIn, dirname(place.path)], own),
    ...missionEnvironment(id, place),
    TOWER_CHECKOUT: checkout,
  };
}

/** How an agent's environment differs from this process's, so that it is the same as a check's. Undefined unsets. */
export function agentEnvironment(
  { repository }: Project,
  id: string,
  place: Pick<Worktree, 'path' | 'port'>,
): Record<string, string | undefined> {
  const wanted = environmentIn({ repository, environment: process.env }, id, place);
  const differing = Object.keys({ ...process.env, ...wanted }).filter(
    (name) => wanted[name] !== process.env[name],
  );
  return {
    ...Object.fromEntries(differing.map((name) => [name, wanted[name]])),
    ...missionEnvironment(id, place),
  };
}

/**
 * An environment for a program in a worktree, from which it cannot reach the code or the installs in these other
 * folders by accident. It would test the wrong files, or repoint the user's own environment.
 */
function isolatedFrom(folders: readonly string[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // Where the repository is the home folder, every tool of the user's lies inside it.
  const foreign = [...folders, ...(env.VIRTUAL_ENV ? [realPath(env.VIRTUAL_ENV)] : [])].filter(
    (folder) => !isWithin(folder, realPath(homedir())),
  );
  const isForeign = (entry: string): boolean =>
    isAbsolute(entry) &&
    foreign.some((folder) => [entry, realPath(entry)].some((path) => isWithin(folder, path)));

  const entries = Object.entries(env).flatMap(([name, value = '']): [string, string][] => {
    if (OF_ONE_FOLDER.test(name)) return [];
    // Yarn has every Node that it starts load the project's own resolver.
    if (name === 'NODE_OPTIONS' && foreign.some((folder) => value.includes(folder))) return [];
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
