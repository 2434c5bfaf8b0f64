import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';

const IN_FOLDER = ['AGENTS.md', 'CLAUDE.md', 'AGENTS.local.md', 'CLAUDE.local.md'];

/** DSH adds these files to every probe, and that changes how a model reasons. Blank where there are none. */
export async function digestOfInstructions(folder: string, dshHome: string): Promise<string> {
  const paths = [join(dshHome, 'AGENTS.md'), ...IN_FOLDER.map((name) => join(folder, name))];
  // DSH too leaves out a file that it cannot read.
  const texts = await Promise.all(paths.map((path) => readTextIfPresent(path).catch(() => undefined)));
  const all = texts.filter(Boolean).join('\n');
  return all && createHash('sha256').update(all).digest('hex');
}
