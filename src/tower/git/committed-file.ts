import { createHash } from 'node:crypto';
import { lstat, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ancestry } from '../rules/scope';
import { type Git, literal, splitNul } from './git';

export interface TreeEntry {
  path: string;
  isFile: boolean;
  object: string;
  bytes: number;
}

/** What a commit has at a path, or else the file, link or submodule that stands in place of a folder above it. */
export async function entryAtPath(git: Git, commit: string, path: string): Promise<TreeEntry | undefined> {
  const way = ancestry(path);
  const listing = await git.run(['ls-tree', '-l', '-z', '--full-tree', commit, '--', ...way.map(literal)]);
  const entries = splitNul(listing).map((record): TreeEntry => {
    const tab = record.indexOf('\t');
    const [mode = '', , object = '', size] = record.slice(0, tab).split(/ +/);
    return { path: record.slice(tab + 1), isFile: mode.startsWith('100'), object, bytes: Number(size) };
  });
  // Git also lists whatever else is in those folders.
  return entries.find((entry) => way.includes(entry.path));
}

/** A committed file's bytes. Where the working file has the very same hash, reading that saves a process. */
export async function bytesOf(git: Git, { path, object, bytes }: TreeEntry): Promise<Buffer> {
  const file = join(git.folder, path);
  const working = await lstat(file)
    .then((found) => (found.isFile() && found.size === bytes ? readFile(file) : undefined))
    .catch(() => undefined);
  const hash = createHash(object.length === 40 ? 'sha1' : 'sha256').update(`blob ${bytes}\0`);
  if (working && hash.update(working).digest('hex') === object) return working;
  return (await git.answer(['cat-file', 'blob', object])).stdout;
}

/**
 * A text that changes whenever the ref moves, made without starting git. For a ref with a file of its own, it is
 * the commit. Undefined where the files do not tell.
 */
export async function refStamp(commonDir: string, ref: string): Promise<string | undefined> {
  const read = (name: string): Promise<string | undefined> =>
    readFile(join(commonDir, name), 'utf8').then(
      (text) => text.trim(),
      () => undefined,
    );
  const [own, tables] = await Promise.all([read(ref), read('reftable/tables.list')]);
  if (tables !== undefined) return `tables ${tables}`;
  if (ref === 'HEAD' && own?.startsWith('ref: refs/')) return refStamp(commonDir, own.slice('ref: '.length));
  if (own !== undefined) return isObjectId(own) ? own : undefined;
  const packed = await stat(join(commonDir, 'packed-refs'), { bigint: true }).catch(() => undefined);
  return packed && `packed ${ref} ${packed.ino} ${packed.ctimeNs} ${packed.size}`;
}

export function isObjectId(text: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}
