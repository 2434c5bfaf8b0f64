import { lstat, readdir, statfs } from 'node:fs/promises';
import { join } from 'node:path';

/** The bytes of a file, or of the files under a folder. Links are not followed. What cannot be read counts as nothing. */
export async function sizeOf(path: string): Promise<number> {
  const entry = await lstat(path).catch(() => undefined);
  if (!entry?.isDirectory()) return entry?.size ?? 0;
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const files = entries.filter((each) => !each.isDirectory());
  const sizes = await Promise.all(files.map(({ name }) => sizeOf(join(path, name))));
  // One folder at a time, so that a large tree is not all in flight at once.
  for (const { name } of entries.filter((each) => each.isDirectory())) {
    sizes.push(await sizeOf(join(path, name)));
  }
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** How much more this user can write on the disk of a path. Infinite where the disk does not say, as some remote ones. */
export async function freeBytes(path: string): Promise<number> {
  const { blocks, bsize, bavail, bfree, files, ffree } = await statfs(path);
  if (files > 0 && ffree === 0) return 0;
  return blocks === 0 ? Infinity : bsize * (process.getuid?.() === 0 ? bfree : bavail);
}
