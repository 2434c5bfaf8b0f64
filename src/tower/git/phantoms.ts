import { createHash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, exists } from '../../platform/files';

// Git calls a file modified when a filter or an `eol` rule would store it differently today, even though its
// bytes are exactly those that were committed. Nobody edited such a phantom, and no checkout can clean it.

const LARGEST_BYTES = 64 * 1024 * 1024;

export async function equalsBlob(file: string, blob: string): Promise<boolean> {
  // A file that cannot be read may hold anything.
  const entry = await entryAt(file).catch(() => undefined);
  const bytes =
    entry?.isFile() && entry.size <= LARGEST_BYTES && (await readFile(file).catch(() => undefined));
  if (!bytes) return false;
  const hash = createHash(blob.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === blob;
}

/** Git refuses to overwrite a phantom but not a missing file, so these are away while it works. */
export async function withPhantomsAway<T extends { exitCode: number | null }>(
  folder: string,
  phantoms: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  const saved = await Promise.all(
    phantoms.map(async (path) => {
      const file = join(folder, path);
      return { file, bytes: await readFile(file), mode: (await entryAt(file))?.mode };
    }),
  );
  await Promise.all(saved.map(({ file }) => rm(file)));
  const outcome = await work();
  for (const { file, bytes, mode } of outcome.exitCode === 0 ? [] : saved) {
    if (!(await exists(file))) await writeFile(file, bytes, { mode });
  }
  return outcome;
}
