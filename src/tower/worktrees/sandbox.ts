import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Confinement } from '../../platform/confinement';
import { CodedError } from '../../platform/errors';
import { exists, isWithin, resolveLinks } from '../../platform/files';
import { type Phrase, render } from '../../platform/phrase';
import { whyNoSandbox } from '../../platform/sandbox-trouble';
import type { Config } from '../config/schema';
import type { Project } from '../runtime/context';
import { worktreePath } from './location';
import { packageCaches, pnpmVariables } from './package-caches';

type SandboxUse = 'agents' | 'commands';

export interface SandboxPlace {
  path: string;
  mayWrite: boolean;
}

/** Under the home folder. ~/.npmrc and its like are not here, because installs need them. */
const CREDENTIALS = [
  ...[
    '.ssh',
    '.gnupg',
    '.netrc',
    '.git-credentials',
    '.password-store',
    '.vault-token',
    '.pypirc',
    '.pgpass',
  ],
  ...['.aws', '.azure', '.kube', '.docker', '.oci', '.terraform.d/credentials.tfrc.json'],
  ...['.gem/credentials', '.local/share/keyrings'],
];
/** Under ~/.config, and under XDG_CONFIG_HOME. */
const CONFIG_CREDENTIALS = ['gh', 'glab-cli', 'hub', 'gcloud', 'doctl', 'op', 'rclone', 'git/credentials'];
const CREDENTIAL_VARIABLES = [
  ...['GNUPGHOME', 'GH_CONFIG_DIR', 'DOCKER_CONFIG', 'KUBECONFIG', 'CLOUDSDK_CONFIG', 'AZURE_CONFIG_DIR'],
  'AWS_SHARED_CREDENTIALS_FILE',
];

/** How a program in this place is confined. `trouble` says why it is not, where the setting is `auto`. */
export async function sandboxFor(
  project: Pick<Project, 'repository'>,
  config: Config,
  use: SandboxUse,
  place: SandboxPlace,
  env: NodeJS.ProcessEnv = process.env,
): Promise<{ confinement?: Confinement; trouble?: Phrase }> {
  const mode = config[`sandbox.${use}`];
  if (mode === 'off') return {};
  const trouble = await whyNoSandbox(env);
  if (!trouble) return { confinement: await confinementFor(project, config, place, env) };
  if (mode === 'auto') return { trouble };
  throw new CodedError(
    use === 'agents' ? 'spawn-unavailable' : 'config-invalid',
    `sandbox.${use} is required. ${render(trouble)}`,
  );
}

export async function confinementFor(
  { repository }: Pick<Project, 'repository'>,
  config: Config,
  place: SandboxPlace,
  env: NodeJS.ProcessEnv,
): Promise<Confinement> {
  const real = (paths: string[]): Promise<string[]> => Promise.all(paths.map(resolveLinks));
  const { checkout, foundIn, commonDir, stateDir } = repository;
  const home = await resolveLinks(env.HOME ?? homedir());
  const own = await resolveLinks(place.path);
  // A worktree that was made under an earlier `worktrees.root` has its neighbours there.
  const towers = await real([commonDir, worktreePath({ repository, config }, '.'), dirname(own)]);
  const users = await real([checkout, foundIn]);
  const isInside = (folders: string[], path: string): boolean => folders.some((each) => isWithin(each, path));

  const expand = (entry: string): string =>
    resolve(
      checkout,
      entry.replace(/^~(?=$|\/)/, () => home),
    );
  const listed = (await real(config['sandbox.writable'].map(expand))).filter(
    (path) => !isInside(towers, path),
  );
  const credentials = (await real(credentialsOf(env, home))).filter((path) => !listed.includes(path));
  // A variable may name any folder as a cache. Where the repository is the home folder, all caches lie in it.
  const noCacheIn = [...towers, ...credentials, ...users.filter((folder) => !isWithin(folder, home))];
  const caches = (await real(packageCaches(env, home, own))).filter(
    (path) => !isWithin(path, home) && !isInside(noCacheIn, path),
  );
  const programs = await real((env.PATH ?? '').split(delimiter).filter((entry) => isAbsolute(entry)));

  const isWritable = place.mayWrite && (await exists(own));
  const readOnly = [
    ...[...towers, ...users].filter((path) => path !== own),
    isWritable ? join(own, '.git') : own,
    ...programs.filter((folder) => isInside(caches, folder)),
  ];
  return {
    writable: [...(isWritable ? [own] : []), ...caches, ...listed],
    readOnly: [...new Set(readOnly)],
    hidden: [await resolveLinks(stateDir), ...credentials],
    unixSockets: config['sandbox.unixSockets'],
    variables: pnpmVariables(env, home, own),
  };
}

function credentialsOf(env: NodeJS.ProcessEnv, home: string): string[] {
  const configFolders = [join(home, '.config'), env.XDG_CONFIG_HOME ?? ''].filter((path) => isAbsolute(path));
  const named = CREDENTIAL_VARIABLES.flatMap((name) => env[name]?.split(delimiter) ?? []);
  return [
    ...CREDENTIALS.map((name) => join(home, name)),
    ...configFolders.flatMap((folder) => CONFIG_CREDENTIALS.map((name) => join(folder, name))),
    ...named.filter((path) => isAbsolute(path) && !isWithin(path, home) && !path.startsWith('/dev/')),
  ];
}
