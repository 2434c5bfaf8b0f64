import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { namesIn, unlessMissing } from '../../platform/files';

/** The pinned release's log has no version in its name. Newer ones put theirs beside it, and it reads none. */
const NEWER_LOG = /^session\.v\d+\.jsonl(\.zstd)?$/;

export interface StoredFiles {
  /** Its folder, relative to the home: `sessions/<project>/<id>`. */
  place: string;
  format: 'pinned' | 'newer';
  changedAt: number;
}

/** What a home holds of a conversation, found without DSH. */
export async function filesOfConversation(home: string, id: string): Promise<StoredFiles | undefined> {
  for (const project of await namesIn(join(home, 'sessions'))) {
    const place = join('sessions', project, basename(id));
    const logs = (await namesIn(join(home, place))).filter((name) => /\.jsonl(\.zstd)?$/.test(name));
    if (logs.length === 0) continue;
    const times = await Promise.all(logs.map(async (name) => (await stat(join(home, place, name))).mtimeMs));
    const format = logs.some((name) => NEWER_LOG.test(name)) ? 'newer' : 'pinned';
    return { place, format, changedAt: Math.max(...times) };
  }
  return undefined;
}

export async function hasNewerLogs(home: string): Promise<boolean> {
  const paths = (await unlessMissing(readdir(join(home, 'sessions'), { recursive: true }))) ?? [];
  return paths.some((path) => NEWER_LOG.test(basename(path)));
}
