import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Confinement } from '../../platform/confinement';
import { CodedError } from '../../platform/errors';
import { exists, expandHome, isWithin, resolveLinks } from '../../platform/files';
import { type Phrase, render } from '../../platform/phrase';
import { whyNoSandbox } from '../../platform/sandbox-trouble';
import type { Config } from '../config/schema';
import type { Git } from '../git/git';
import { declaredSubmodules } from '../git/submodules';
import { listWorktrees } from '../git/worktrees';
import type { Project } from '../runtime/context';
import { worktreePath } from './location';
import { packageCaches, pnpmVariables, type SandboxPlace } from './package-caches';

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
  ...['.gem/credentials', '.local/share/keyrings', '.tea', 'Library/Application Support/tea'],
];
/** Under ~/.config, and under XDG_CONFIG_HOME. */
const CONFIG_CREDENTIALS = [
  'gh',
  'tea',
  'glab-cli',
  'hub',
  'gcloud',
  'doctl',
  'op',
  'rclone',
  'git/credentials',
];
const CREDENTIAL_VARIABLES = [
  ...['GNUPGHOME', 'GH_CONFIG_DIR', 'DOCKER_CONFIG', 'KUBECONFIG', 'CLOUDSDK_CONFIG', 'AZURE_CONFIG_DIR'],
  'AWS_SHARED_CREDENTIALS_FILE',
];

/** Under XDG_RUNTIME_DIR and under /run. The services behind these sockets would act for a program as the user. */
const SOCKETS = ['docker.sock', 'podman', 'containerd', 'libvirt', 'dbus', 'bus', 'gnupg', 'keyring', 'WSL'];

type GitProject = Pick<Project, 'repository' | 'git'>;

/** How an agent in this place is confined. `trouble` says why it is not, where the setting is `auto`. */
export async function agentSandbox(
  project: GitProject,
  config: Config,
  place: SandboxPlace,
  env: NodeJS.ProcessEnv = process.env,
): Promise<{ confinement?: Confinement; trouble?: Phrase }> {
  const mode = config['sandbox.agents'];
  if (mode === 'off') return {};
  const trouble = await whyNoSandbox(env);
  if (!trouble) return { confinement: await confinementFor(project, config, place, env) };
  if (mode === 'auto') return { trouble };
  throw new CodedError('spawn-unavailable', `sandbox.agents is required. ${render(trouble)}`);
}

export async function confinementFor(
  { repository, git }: GitProject,
  config: Config,
  place: SandboxPlace,
  env: NodeJS.ProcessEnv,
): Promise<Confinement> {
  const { checkout, foundIn, commonDir, stateDir } = repository;
  const home = await resolveLinks(env.HOME ?? homedir());
  const own = await resolveLinks(place.path);
  const listedIn = (key: 'sandbox.writable' | 'sandbox.readable'): Promise<string[]> =>
    real(config[key].map((entry) => resolve(checkout, expandHome(entry, home))));

  // Nothing opens these. A worktree that was made under an earlier `worktrees.root` has its neighbours there.
  const towersFolders = await real([commonDir, worktreePath({ repository, config }, '.'), dirname(own)]);
  const listed = (await listedIn('sandbox.writable')).filter((path) => !isInside(towersFolders, path));
  // Only a listed folder can hold another of the user's working trees.
  const linked = listed.length > 0 ? (await listWorktrees(git)).map(({ path }) => path) : [];
  const usersTrees = (await real([checkout, foundIn, ...linked])).filter(
    (path) => !isInside(towersFolders, path),
  );

  const shown = [...listed, ...(await listedIn('sandbox.readable'))];
  const sockets = config['sandbox.unixSockets'] ? socketsOf(env) : [];
  const secrets = (await real([...credentialsOf(env, home), ...sockets])).filter(
    (path) => !shown.includes(path),
  );

  // A variable may name any folder as a cache. Where the repository is the home folder, all caches lie in it.
  const closed = [...towersFolders, ...secrets, ...usersTrees.filter((tree) => !isWithin(tree, home))];
  const caches = (await real(packageCaches(env, home, { ...place, path: own }))).filter(
    (path) => !isWithin(path, home) && !isInside(closed, path),
  );
  const programs = await real((env.PATH ?? '').split(delimiter).filter((entry) => isAbsolute(entry)));

  const isWritable = place.mayWrite && (await exists(own));
  const readOnly = [
    ...[...towersFolders, ...usersTrees].filter((path) => path !== own),
    ...(isWritable ? await gitFilesIn(git, own) : [own]),
    ...programs.filter((folder) => isInside(caches, folder)),
  ];
  return {
    writable: [...(isWritable ? [own] : []), ...caches, ...listed],
    readOnly: [...new Set(readOnly)],
    hidden: [await resolveLinks(stateDir), ...secrets],
    unixSockets: config['sandbox.unixSockets'],
    variables: pnpmVariables(env, home, own),
  };
}

function real(paths: string[]): Promise<string[]> {
  return Promise.all(paths.map(resolveLinks));
}

function isInside(folders: string[], path: string): boolean {
  return folders.some((folder) => isWithin(folder, path));
}

/** The `.git` of a tree and of its submodules. Each names the settings that Tower's own git then runs with. */
async function gitFilesIn(git: Git, tree: string): Promise<string[]> {
  const hasSubmodules = await exists(join(tree, '.gitmodules'));
  // A worker may have left that file in any state.
  const declared = hasSubmodules ? await declaredSubmodules(git, tree).catch(() => []) : [];
  const files = [join(tree, '.git')];
  for (const folder of await real(declared.map(({ path }) => join(tree, path)))) {
    const isCheckedOut = folder !== tree && isWithin(tree, folder) && (await exists(join(folder, '.git')));
    if (isCheckedOut) files.push(...(await gitFilesIn(git, folder)));
  }
  return files;
}

function socketsOf({ XDG_RUNTIME_DIR: runtime, SSH_AUTH_SOCK: sshAgent }: NodeJS.ProcessEnv): string[] {
  const own = runtime ? [...SOCKETS, 'systemd'].map((name) => join(runtime, name)) : [];
  return [...SOCKETS.map((name) => join('/run', name)), ...own, sshAgent ?? ''].filter((path) =>
    isAbsolute(path),
  );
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
