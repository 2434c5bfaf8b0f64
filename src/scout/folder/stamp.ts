import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from '../../platform/files';

/** A text that changes whenever one of these files does, or a file directly in one of these folders. */
export async function stampOf(paths: readonly string[]): Promise<string> {
  const inside = await Promise.all(
    paths.map(async (path) => (await namesIn(path).catch(() => [])).sort().map((name) => join(path, name))),
  );
  const stamps = await Promise.all(
    [...paths, ...inside.flat()].map(async (path) => {
      const entry = await stat(path).catch(() => undefined);
      return entry?.isFile() ? `${path} ${entry.size} ${entry.mtimeMs}\n` : '';
    }),
  );
  return createHash('sha256').update(stamps.join('')).digest('hex');
}
