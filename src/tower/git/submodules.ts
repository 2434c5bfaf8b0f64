import { join } from 'node:path';
import { forgeTokensIn } from '../../platform/environment';
import { type Git, literal, splitNul } from './git';

export interface Submodule {
  /** Its section in the configuration, such as `submodule.vendor`. */
  section: string;
  path: string;
}

/** The submodules that `.gitmodules` declares. */
export async function declaredSubmodules(git: Git, folder = git.folder): Promise<Submodule[]> {
  const args = ['config', '-z', '--file', join(folder, '.gitmodules'), '--get-regexp', '\\.path$'];
  return splitNul(await git.run(args, { accept: [0, 1] })).map((record) => {
    const [key = '', path = ''] = record.split('\n');
    return { section: key.replace(/\.path$/, ''), path };
  });
}

/** Checks out a submodule from a repository on this disk, in place of its configured URL. */
export async function updateSubmoduleFrom(
  git: Git,
  { section, path }: Submodule,
  source: string,
): Promise<void> {
  await git
    .withConfig([`${section}.url=${source}`, 'protocol.file.allow=always'])
    .run(['submodule', 'update', '--init', '--', literal(path)]);
}

/** Drops every edit to the tracked files of the submodules. */
export async function resetSubmodules(git: Git): Promise<void> {
  await git.run(['submodule', 'foreach', '--quiet', '--recursive', 'git reset --quiet --hard']);
}

/**
 * Checks out every submodule, nested ones too, at the commit that is recorded for it. That may take a download, so
 * credential helpers get the forges' tokens. Then no hook runs, since a mission chooses what is checked out.
 */
export async function updateAllSubmodules(git: Git, callers: NodeJS.ProcessEnv): Promise<void> {
  const inherited = { ...process.env, ...forgeTokensIn(callers) };
  const hasToken = Object.keys(forgeTokensIn(inherited)).length > 0;
  const signedIn = hasToken ? git.with({ inherited }).withConfig(['core.hooksPath=/dev/null']) : git;
  await signedIn.run(['submodule', 'update', '--init', '--recursive']);
}
