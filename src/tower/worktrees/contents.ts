import type { Dirent } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** What is on disk in a worktree, whatever git makes of it. Paths are relative, with forward slashes. */
export interface Contents {
  /** The files and links that are not ignored, each with its stamp. */
  files: Map<string, string>;
  /** The folders that are not ignored. */
  folders: string[];
  /** Sockets, pipes and devices, which git neither stores nor lists. */
  special: string[];
  /** The repositories and worktrees inside it, ignored or not. */
  repositories: string[];
  unreadable: string[];
  /** Ignored folders that cannot be listed, so that nobody knows whether a repository is in them. */
  unsearched: string[];
}

export interface Layout {
  /** Files and folders, without a trailing slash. */
  ignored: ReadonlySet<string>;
  /** The folders of the worktree's own submodules. */
  submodules: ReadonlySet<string>;
}

/** Changes when a file is written or replaced, but not when its folder is renamed. Undefined where it is out of reach. */
export function stampOf(file: string): Promise<string | undefined> {
  return lstat(file, { bigint: true }).then(
    ({ ino, mode, size, mtimeNs }) => [ino, mode, size, mtimeNs].join(),
    () => undefined,
  );
}

export async function listContents(root: string, layout: Layout): Promise<Contents> {
  const contents: Contents = {
    files: new Map(),
    folders: [],
    special: [],
    repositories: [],
    unreadable: [],
    unsearched: [],
  };

  async function addFile(path: string): Promise<void> {
    const stamp = await stampOf(join(root, path));
    if (stamp === undefined) contents.unreadable.push(path);
    else contents.files.set(path, stamp);
  }

  async function visit(folder: string, isIgnored: boolean): Promise<void> {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => undefined);
    if (!entries) return void (isIgnored ? contents.unsearched : contents.unreadable).push(folder || '.');
    const isOwn = folder === '' || layout.submodules.has(folder);
    if (await isRepository(join(root, folder), entries, { isOwn, isIgnored })) {
      return void contents.repositories.push(folder || '.');
    }
    if (!isIgnored) contents.folders.push(folder);

    const additions: Promise<void>[] = [];
    for (const entry of entries) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      const ignores = isIgnored || layout.ignored.has(path);
      if (entry.isDirectory()) await visit(path, ignores);
      else if (ignores || (isOwn && entry.name === '.git')) continue;
      else if (entry.isFile() || entry.isSymbolicLink()) additions.push(addFile(path));
      else contents.special.push(path);
    }
    await Promise.all(additions);
  }

  await visit('', false);
  return contents;
}

async function isRepository(
  folder: string,
  entries: readonly Dirent[],
  { isOwn, isIgnored }: { isOwn: boolean; isIgnored: boolean },
): Promise<boolean> {
  const named = (name: string): Dirent | undefined => entries.find((entry) => entry.name === name);
  const dotGit = named('.git');
  // A bare repository that is not ignored is saved file by file, like any other folder.
  if (!dotGit) return isIgnored && ['HEAD', 'objects', 'refs'].every(named);
  if (!dotGit.isFile()) return true;
  // Some caches hold an empty `.git` file, only to keep git from looking further up.
  return (
    !isOwn && (await readFile(join(folder, '.git'), 'utf8').catch(() => 'gitdir:')).startsWith('gitdir:')
  );
}

/** What a later listing has that an earlier one did not, or not with the same stamp. */
export function changedSince(before: Contents, now: Contents): string[] {
  const special = new Set(before.special);
  return [
    ...[...now.files].filter(([path, stamp]) => before.files.get(path) !== stamp).map(([path]) => path),
    ...now.special.filter((path) => !special.has(path)),
    ...now.repositories,
    ...now.unreadable,
  ];
}
