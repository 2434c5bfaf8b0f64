import { chmod, lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Deletes as much of a file or folder as it can, and returns the paths that stay. It follows no link.
 * A read-only folder, such as one of Go's module cache, is made writable. One that cannot be listed is left alone.
 */
export async function erase(path: string, retries = 5): Promise<string[]> {
  const remove = (maxRetries: number): Promise<boolean> =>
    rm(path, { recursive: true, force: true, maxRetries }).then(
      () => true,
      () => false,
    );
  if (await remove(retries)) return [];

  const entry = await lstat(path).catch(() => undefined);
  const names = entry?.isDirectory() && (await readdir(path).catch(() => undefined));
  const left: string[][] = [];
  if (entry && names) {
    await chmod(path, entry.mode | 0o200).catch(() => undefined);
    for (const name of names) left.push(await erase(join(path, name), 0));
  }
  if (await remove(0)) return [];
  return left.flat().length > 0 ? left.flat() : [path];
}
