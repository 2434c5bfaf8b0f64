import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { exists, readTextIfPresent } from '../../platform/files';

const NAMES = ['AGENTS.md', 'CLAUDE.md', 'AGENTS.local.md', 'CLAUDE.local.md'];

export interface Instructions {
  /** Blank where there are none. */
  digest: string;
  bytes: number;
}

/** The files that DSH adds to every probe. They cost tokens, and change how a model reasons. */
export async function readInstructions(folder: string, dshHome: string): Promise<Instructions> {
  const folders = (await foldersFromRepository(folder)) ?? [folder];
  const paths = [
    join(dshHome, 'AGENTS.md'),
    ...folders.flatMap((each) => NAMES.map((name) => join(each, name))),
  ];
  // DSH too leaves out a file that it cannot read.
  const texts = await Promise.all(paths.map((path) => readTextIfPresent(path).catch(() => undefined)));
  const all = texts.filter(Boolean).join('\n');
  return { digest: all && createHash('sha256').update(all).digest('hex'), bytes: Buffer.byteLength(all) };
}

/** From the top of the git repository that holds a folder, down to that folder. Undefined outside any. */
async function foldersFromRepository(folder: string): Promise<string[] | undefined> {
  if (await exists(join(folder, '.git'))) return [folder];
  const above = dirname(folder) === folder ? undefined : await foldersFromRepository(dirname(folder));
  return above && [...above, folder];
}
