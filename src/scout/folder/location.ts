import { readlink, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { expandHome, entryAt, isWithin, unlessMissing } from '../../platform/files';
import { PROBLEMS } from '../messages';

export interface Surroundings {
  dshHome: string;
  workspaceFolders: readonly string[];
}

/** The real path of the probe folder, which need not exist yet, or why it will not do. */
export async function locateFolder(
  setting: string,
  { dshHome, workspaceFolders }: Surroundings,
): Promise<{ path: string } | { problem: string }> {
  const expanded = expandHome(setting);
  if (!isAbsolute(expanded)) return { problem: PROBLEMS.folderRelative };
  const path = await resolveLinks(resolve(expanded)).catch(() => undefined);
  if (path === undefined || !(await couldBeFolder(path))) return { problem: PROBLEMS.folderUnusable };

  const real = (other: string): Promise<string> => resolveLinks(resolve(other)).catch(() => other);
  const isHere = (other: string): boolean => relative(path, other) === '';
  if (dirname(path) === path || isHere(await real(homedir()))) return { problem: PROBLEMS.folderTooWide };
  if ((await Promise.all(workspaceFolders.map(real))).some(isHere)) {
    return { problem: PROBLEMS.folderIsWorkspace };
  }
  const dsh = await real(dshHome);
  return isWithin(dsh, path) || isWithin(path, dsh) ? { problem: PROBLEMS.folderNearDsh } : { path };
}

/** As `realpath`, also where the end of the path, or the target of a link in it, is yet to be made. */
async function resolveLinks(path: string): Promise<string> {
  const real = await unlessMissing(realpath(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const parent = await resolveLinks(dirname(path));
  const isLink = (await entryAt(path))?.isSymbolicLink();
  return isLink ? resolveLinks(resolve(parent, await readlink(path))) : join(parent, basename(path));
}

async function couldBeFolder(path: string): Promise<boolean> {
  const entry = await unlessMissing(stat(path));
  return entry ? entry.isDirectory() : dirname(path) !== path && couldBeFolder(dirname(path));
}
