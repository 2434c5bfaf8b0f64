import { constants, copyFileSync, mkdirSync, type Stats } from 'node:fs';
import { copyFile, readlink, stat, symlink } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { entryAtSync, inSlices, SMALL_FILE_BYTES } from './slices';

/** A reflink where the disk has them, which shares the content until either file is written. Otherwise a plain copy. */
const CLONE_TO_NEW_FILE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

interface CopyOptions {
  /** Where the copy of a link leads. By default, where the link does. */
  redirect?: (link: string) => string;
  /** Hears of each path as its original is looked at, whether or not it is then copied. */
  onOriginal?: (path: string, original: Stats) => void;
  /** Hears of each file or link as soon as it is copied. */
  onCopied?: (path: string) => void;
}

/**
 * Copies the listed files and links from one folder to another, and makes the listed folders. It never overwrites
 * anything. A path that has gone since it was listed is left out.
 */
export async function copyListed(
  from: string,
  to: string,
  paths: Iterable<string>,
  { redirect = (link) => link, onOriginal, onCopied }: CopyOptions = {},
): Promise<void> {
  /** Whether this call made the folder, in which case nothing in it needs to be looked for first. */
  const isNew = new Map<string, boolean>();
  const ensure = (folder: string): boolean => {
    if (!isNew.has(folder)) isNew.set(folder, mkdirSync(folder, { recursive: true }) !== undefined);
    return isNew.get(folder) === true;
  };

  await inSlices(paths, (path) => {
    const [source, target] = [from + sep + path, to + sep + path];
    const original = entryAtSync(source);
    if (!original) return undefined;
    onOriginal?.(path, original);
    if (original.isDirectory()) return ensure(target);
    if (!ensure(dirname(target)) && entryAtSync(target)) return undefined;

    const done = (): unknown => onCopied?.(path);
    if (original.isSymbolicLink()) return copyLink(source, target, redirect).then(done);
    if (!original.isFile()) return undefined;
    if (original.size > SMALL_FILE_BYTES) return copyFile(source, target, CLONE_TO_NEW_FILE).then(done);
    copyFileSync(source, target, CLONE_TO_NEW_FILE);
    return done();
  });
}

async function copyLink(source: string, target: string, redirect: (link: string) => string): Promise<void> {
  const isFolder = (await stat(source).catch(() => undefined))?.isDirectory();
  await symlink(redirect(await readlink(source)), target, isFolder ? 'junction' : 'file');
}
