import { dirname, isAbsolute, join, posix, relative } from 'node:path';
import { copyListed } from '../../platform/copy';
import { exists, isWithin } from '../../platform/files';
import type { Git } from '../git/git';
import { pathsOf, readStatus } from '../git/status';
import { ancestry } from '../rules/scope';
import type { Stamps } from '../store/check-records';
import { stampFiles } from './stamps';

/** What package managers install into. A common name counts only beside the manifest of a tool that uses it. */
const INSTALLED = new Map<string, string[]>([
  ['node_modules', []],
  ['bower_components', []],
  ['.yarn', []],
  ['.pnp.cjs', []],
  ['.pnp.loader.mjs', []],
  ['.bundle', []],
  ['.dart_tool', []],
  ['Pods', ['Podfile']],
  ['vendor', ['composer.json', 'Gemfile', 'go.mod']],
  ['deps', ['mix.exs']],
]);

export interface Dependencies {
  root: string;
  files: Stamps;
}

export async function ignoredEntries(git: Git): Promise<string[]> {
  const { entries } = await readStatus(git, 'ignored');
  return pathsOf(entries.filter(({ file }) => file === '!'));
}

/** The dependencies that are installed in a working tree. Undefined where there are none. */
export async function findDependencies(git: Git): Promise<Dependencies | undefined> {
  const installed: string[] = [];
  for (const path of (await ignoredEntries(git)).map((entry) => entry.replace(/\/$/, ''))) {
    if (await isInstalled(git.folder, path)) installed.push(path);
  }
  if (installed.length === 0) return undefined;
  return { root: git.folder, files: await stampFiles(git.folder, installed) };
}

async function isInstalled(root: string, path: string): Promise<boolean> {
  for (const part of ancestry(path)) {
    const manifests = INSTALLED.get(posix.basename(part));
    if (manifests?.length === 0) return true;
    for (const name of manifests ?? []) if (await exists(join(root, dirname(part), name))) return true;
  }
  return false;
}

export function copyDependencies({ root, files }: Dependencies, destination: string): Promise<void> {
  return copyListed(root, destination, files.keys(), {
    // A workspace's link to one of its own packages must lead to the commit's copy of that package.
    redirect: (link) =>
      isAbsolute(link) && isWithin(root, link) ? join(destination, relative(root, link)) : link,
  });
}
