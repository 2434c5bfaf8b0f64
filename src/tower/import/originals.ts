import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn, renamePatiently, unlessMissing, writeAtomic } from '../../platform/files';

export function originalsFolder(stateDir: string): string {
  return join(stateDir, 'before-import');
}

/** Keeps a copy of one file of the state folder. A different copy from an earlier import is kept too. */
export async function keepOriginal(stateDir: string, name: string, bytes: Buffer): Promise<void> {
  const copy = join(originalsFolder(stateDir), name);
  const earlier = await unlessMissing(readFile(copy));
  if (earlier?.equals(bytes)) return;
  if (earlier) {
    await renamePatiently(
      copy,
      `${copy}.${createHash('sha256').update(earlier).digest('hex').slice(0, 8)}.old`,
    );
  }
  await writeAtomic(copy, bytes);
}

/** Keeps the activity log, which Tower will add to and rotate, and the archive, whose folder it will share. */
export async function keepHistory(stateDir: string): Promise<void> {
  const archived = await namesIn(join(stateDir, 'archive'));
  const names = [
    ...(await readdir(stateDir)).filter((name) => /^activity\.jsonl(\.\d+)?$/.test(name)),
    ...archived.filter((name) => name.endsWith('.json')).map((name) => join('archive', name)),
  ];
  for (const name of names) await keepOriginal(stateDir, name, await readFile(join(stateDir, name)));
}
