import type { Dirent, PathLike } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { pathsOf, type StatusEntry } from '../git/status';

/** A file or folder, relative to its worktree. A name that is not UTF-8 can be reached only by its bytes. */
interface Listed {
  /** With forward slashes, as git's output reads. */
  path: string;
  bytes: Buffer;
}

export type ListedFile = Listed & { stamp: string };

/** What is on disk in a worktree, whatever git makes of it. */
export interface Contents {
  /** The files and links that are not ignored. */
  files: ListedFile[];
  /** The folders that are not ignored. */
  folders: Listed[];
  /** Sockets, pipes and devices, which git neither stores nor lists. */
  special: string[];
  /** The repositories and worktrees inside it, ignored or not. */
  repositories: string[];
  unreadable: string[];
  /** Ignored folders that cannot be listed, so that nobody knows whether a repository is in them. */
  unsearched: string[];
}

/** What git makes of a worktree's paths. None has a trailing slash. */
export interface Layout {
  ignored: ReadonlySet<string>;
  untracked: ReadonlySet<string>;
  /** The folders of the worktree's own submodules. */
  submodules: ReadonlySet<string>;
}

/** Mercurial's and Jujutsu's. */
const OTHER_REPOSITORIES = ['.hg', '.jj'];

export function layoutOf(status: readonly StatusEntry[], submodules: readonly { prefix?: string }[]): Layout {
  const setOf = (paths: string[]): Set<string> => new Set(paths.map((path) => path.replace(/\/$/, '')));
  return {
    ignored: setOf(pathsOf(status.filter(({ file }) => file === '!'))),
    untracked: setOf(pathsOf(status.filter(({ file }) => file === '?'))),
    submodules: setOf(submodules.flatMap(({ prefix }) => prefix ?? [])),
  };
}

export function placeIn(root: string, { bytes }: Listed): Buffer {
  return Buffer.concat([Buffer.from(root + sep), bytes]);
}

/** Changes when a file is written or replaced, but not when its folder is renamed. Undefined where it is out of reach. */
export function stampOf(file: PathLike): Promise<string | undefined> {
  return lstat(file, { bigint: true }).then(
    ({ ino, mode, size, mtimeNs }) => [ino, mode, size, mtimeNs].join(),
    () => undefined,
  );
}

const TOP: Listed = { path: '', bytes: Buffer.alloc(0) };

function inside(folder: Listed, name: Buffer): Listed {
  const bytes = folder === TOP ? name : Buffer.concat([folder.bytes, Buffer.from('/'), name]);
  return { path: bytes.toString(), bytes };
}

function entriesOf(root: string, folder: Listed): Promise<Dirent<Buffer>[] | undefined> {
  return readdir(placeIn(root, folder), { withFileTypes: true, encoding: 'buffer' }).catch(() => undefined);
}

export async function listContents(root: string, layout: Layout): Promise<Contents> {
  const contents: Contents = {
    files: [],
    folders: [],
    special: [],
    repositories: [],
    unreadable: [],
    unsearched: [],
  };
  const isOwn = (folder: Listed): boolean => folder === TOP || layout.submodules.has(folder.path);
  const hasUncommittedIn = (folder: Listed): boolean =>
    [...layout.ignored, ...layout.untracked].some((path) => path.startsWith(`${folder.path}/`));

  async function addFile(file: Listed): Promise<void> {
    const stamp = await stampOf(placeIn(root, file));
    if (stamp === undefined) contents.unreadable.push(file.path);
    else contents.files.push({ ...file, stamp });
  }

  async function isRepository(
    folder: Listed,
    entries: Dirent<Buffer>[],
    isIgnored: boolean,
  ): Promise<boolean> {
    const byName = new Map(entries.map((entry) => [entry.name.toString(), entry]));
    const dotGit = byName.get('.git');
    if (!dotGit) {
      // A bare repository that is committed is test data, and no work of its own.
      const isUncommitted = isIgnored || layout.untracked.has(`${folder.path}/HEAD`);
      return isUncommitted && ['HEAD', 'objects', 'refs'].every((name) => byName.has(name));
    }
    if (!dotGit.isFile()) return true;
    if (isOwn(folder)) return false;
    // Some caches hold an empty `.git` file, only to keep git from looking further up.
    const text = await readFile(placeIn(root, inside(folder, dotGit.name)), 'utf8').catch(() => undefined);
    return text?.startsWith('gitdir:') ?? true;
  }

  async function visit(folder: Listed, isIgnored: boolean): Promise<void> {
    const entries = await entriesOf(root, folder);
    if (!entries) {
      return void (isIgnored ? contents.unsearched : contents.unreadable).push(folder.path || '.');
    }
    if (await isRepository(folder, entries, isIgnored)) {
      return void contents.repositories.push(folder.path || '.');
    }
    if (!isIgnored) contents.folders.push(folder);

    const additions: Promise<void>[] = [];
    for (const entry of entries) {
      const [name, listed] = [entry.name.toString(), inside(folder, entry.name)];
      const ignores = isIgnored || layout.ignored.has(listed.path);
      const isStore = entry.isDirectory() && OTHER_REPOSITORIES.includes(name);
      if (isStore && (ignores || hasUncommittedIn(listed))) contents.repositories.push(listed.path);
      else if (entry.isDirectory()) await visit(listed, ignores);
      else if (ignores || (isOwn(folder) && name === '.git')) continue;
      else if (entry.isFile() || entry.isSymbolicLink()) additions.push(addFile(listed));
      else contents.special.push(listed.path);
    }
    await Promise.all(additions);
  }

  await visit(TOP, false);
  return contents;
}

/** What a later listing has that an earlier one did not, or not with the same stamp. */
export function changedSince(before: Contents, now: Contents): string[] {
  const keyOf = ({ path, stamp }: ListedFile): string => `${stamp} ${path}`;
  const [files, special] = [new Set(before.files.map(keyOf)), new Set(before.special)];
  return [
    ...pathsOf(now.files.filter((file) => !files.has(keyOf(file)))),
    ...now.special.filter((path) => !special.has(path)),
    ...now.repositories,
    ...now.unreadable,
  ];
}

/** Whether any file under a folder was made or written after that time. It serves where no listing is at hand. */
export async function wasWrittenAfter(root: string, timeMs: number, folder = TOP): Promise<boolean> {
  for (const entry of (await entriesOf(root, folder)) ?? []) {
    const listed = inside(folder, entry.name);
    if (entry.isDirectory()) {
      if (await wasWrittenAfter(root, timeMs, listed)) return true;
    } else {
      const stats = await lstat(placeIn(root, listed)).catch(() => undefined);
      if (stats && Math.floor(Math.max(stats.mtimeMs, stats.birthtimeMs)) > timeMs) return true;
    }
  }
  return false;
}
