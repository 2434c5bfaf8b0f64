import type { Git } from './git';

/** Lines that took the place of others. Each start is from 1, and is where lines would be if there are none. */
export interface Hunk {
  oldStart: number;
  removed: string[];
  newStart: number;
  added: string[];
}

/** How one blob became another. A line that only changed its spacing counts as the same line. */
export async function readHunks(git: Git, before: string, after: string): Promise<Hunk[]> {
  const plain = ['--text', '--no-ext-diff', '--no-textconv', '--no-color'];
  const tight = ['--unified=0', '--inter-hunk-context=0', '--ignore-all-space'];
  const hunks: Hunk[] = [];
  for (const line of (await git.run(['diff', ...plain, ...tight, before, after, '--'])).split('\n')) {
    const [, oldStart, oldCount, newStart, newCount] = /^@@ -(\d+)(,0)?\S* \+(\d+)(,0)?/.exec(line) ?? [];
    if (oldStart) {
      // Git numbers an empty side by the line before it.
      hunks.push({
        oldStart: Number(oldStart) + (oldCount ? 1 : 0),
        newStart: Number(newStart) + (newCount ? 1 : 0),
        removed: [],
        added: [],
      });
    } else if (line.startsWith('-')) hunks.at(-1)?.removed.push(line.slice(1).trim());
    else if (line.startsWith('+')) hunks.at(-1)?.added.push(line.slice(1).trim());
  }
  return hunks;
}
