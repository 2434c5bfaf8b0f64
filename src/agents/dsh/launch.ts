import { join } from 'node:path';
import { exists } from '../../platform/files';
import { findProgram } from '../find-program';
import { dshHome } from './home';
import { DSH_SCRIPT } from './locate';
import { environmentForCopy, isUsedByAnotherDsh, savedKeys } from './own-home';

/** How the user wants DSH started. Everything is optional. */
export interface DshSettings {
  /** For Scout, and for a request that names no command. */
  command?: string[];
  /** Where Set Up DSH installs. That copy is used where the user has no DSH that starts. */
  installFolder?: string;
  /** Used ahead of DSH's own credentials. */
  apiKey?: string;
}

/** Which DSH to start, and in which home. */
export interface DshLaunch {
  command: string[];
  /** Its `DSH_HOME` is the home in which this DSH runs. */
  env: NodeJS.ProcessEnv;
  pluginPath: string;
  /** API keys that go ahead of DSH's own, by the names of their variables. */
  keys?: Record<string, string>;
  /** The user's home, where this is the installed copy and has a home of its own. */
  userHome?: string;
  /** The other of those two homes. Conversations that are stored there still open. */
  otherHome?: string;
  /** What to start if this DSH does not: the installed copy. */
  fallback?: DshLaunch;
  /** Whether Set Up DSH could install such a copy. */
  couldInstall?: boolean;
  /** Also loads the row that Connect DSH wrote, which the host's own conversations have no use for. */
  withTowerMode?: boolean;
}

/** The first of: the configured command, `dsh` on PATH, the installed copy. */
export async function launchFor(
  { command, installFolder, apiKey }: DshSettings,
  env: NodeJS.ProcessEnv,
  pluginPath: string,
): Promise<DshLaunch> {
  const userHome = dshHome(env);
  const launch = (words: string[], home: string, variables = env, keys = {}): DshLaunch => ({
    command: words,
    env: { ...variables, DSH_HOME: home, ...(apiKey && { DEEPSEEK_API_KEY: apiKey }) },
    pluginPath,
    keys: { ...keys, ...(apiKey && { DEEPSEEK_API_KEY: apiKey }) },
  });
  const users = launch(command?.length ? command : ['dsh'], userHome);
  if (!installFolder) return users;

  const [script, ownHome] = [join(installFolder, DSH_SCRIPT), `${installFolder}-home`];
  const hasOwnHome = await exists(ownHome);
  if (hasOwnHome) users.otherHome = ownHome;
  if (command?.length) return users;
  if (!(await exists(script))) return { ...users, couldInstall: true };

  const isOnPath = (await findProgram('dsh', env)) !== null;
  if (!isOnPath && !hasOwnHome && !(await isUsedByAnotherDsh(userHome))) return launch([script], userHome);
  const copy = {
    ...launch([script], ownHome, await environmentForCopy(env, userHome), await savedKeys(userHome)),
    userHome,
    otherHome: userHome,
  };
  return isOnPath ? { ...users, fallback: copy } : copy;
}
