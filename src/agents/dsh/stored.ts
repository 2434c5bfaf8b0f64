import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { exists, unlessMissing } from '../../platform/files';

/** Where a home keeps a conversation, relative to that home: `sessions/<project>/<id>`. */
export async function placeOfConversation(home: string, id: string): Promise<string | undefined> {
  for (const project of await namesIn(join(home, 'sessions'))) {
    const place = join('sessions', project, basename(id));
    if (await exists(join(home, place))) return place;
  }
  return undefined;
}

/** Whether the pinned release can continue a conversation. Newer ones add a log with a version in its name. */
export async function formatOfConversation(
  home: string,
  id: string,
): Promise<'pinned' | 'newer' | undefined> {
  const place = await placeOfConversation(home, id);
  if (!place) return undefined;
  const logs = await namesIn(join(home, place));
  return logs.some((name) => /^session\.v\d+\.jsonl(\.zstd)?$/.test(name)) ? 'newer' : 'pinned';
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await unlessMissing(readdir(folder))) ?? [];
}
