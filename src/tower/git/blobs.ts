import type { Git } from './git';

export interface Blob {
  object: string;
  size: number;
  /** Missing where the blob is larger than was asked for. */
  bytes?: Buffer;
}

const BATCH_BYTES = 32 * 1024 * 1024;

/** Reads many blobs with few git processes, and holds only a batch of them at a time. Skips those that git lacks. */
export async function* readBlobs(
  git: Git,
  objects: readonly string[],
  maxBytes: number,
): AsyncIterable<Blob> {
  if (objects.length === 0) return;
  const listing = await git.run(['cat-file', '--batch-check'], { input: `${objects.join('\n')}\n` });
  let batch: Blob[] = [];
  let total = 0;
  for (const [, object = '', digits] of listing.matchAll(/^(\w+) blob (\d+)$/gm)) {
    const size = Number(digits);
    if (size > maxBytes) {
      yield { object, size };
      continue;
    }
    batch.push({ object, size });
    total += size;
    if (total < BATCH_BYTES) continue;
    yield* await withBytes(git, batch);
    [batch, total] = [[], 0];
  }
  if (batch.length > 0) yield* await withBytes(git, batch);
}

async function withBytes(git: Git, blobs: readonly Blob[]): Promise<Blob[]> {
  const input = blobs.map(({ object }) => `${object}\n`).join('');
  const { stdout } = await git.answer(['cat-file', '--batch'], { input });
  let end = -1;
  // Each blob comes after a line that names it, and is followed by a line break.
  return blobs.map((blob) => {
    const start = stdout.indexOf('\n', end + 1) + 1;
    end = start + blob.size;
    return { ...blob, bytes: stdout.subarray(start, end) };
  });
}
