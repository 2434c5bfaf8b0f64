import { lstatSync, readdirSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { sep } from 'node:path';
import { inSlices } from './slices';

/** Measures one path after another. A file with several hard links counts once, for the first path that has it. */
export class SizeMeter {
  /** The inodes that were counted, by device. */
  private readonly counted = new Map<bigint | number, Set<bigint | number>>();

  /** The bytes of a file, or of the files under a folder. Links are not followed. What cannot be read counts as nothing. */
  async sizeOf(root: string): Promise<number> {
    let bytes = 0;
    const queue = [root];
    await inSlices(queue, (path) => {
      try {
        const entry = lstatSync(path);
        if (entry.isDirectory()) for (const name of readdirSync(path)) queue.push(path + sep + name);
        else if (entry.nlink === 1 || this.isFirstLink(path, entry)) bytes += entry.size;
      } catch {
        // It has gone meanwhile, or is another user's.
      }
    });
    return bytes;
  }

  private isFirstLink(path: string, entry: { dev: number; ino: number }): boolean {
    // On Windows and some network disks, an inode has more digits than a number holds.
    const { dev, ino } = Number.isSafeInteger(entry.ino) ? entry : lstatSync(path, { bigint: true });
    const inodes = this.counted.get(dev) ?? new Set();
    if (inodes.has(ino)) return false;
    this.counted.set(dev, inodes.add(ino));
    return true;
  }
}

export function sizeOf(path: string): Promise<number> {
  return new SizeMeter().sizeOf(path);
}

/** How much more this user can write on the disk of a path. Infinite where the disk does not say, as some remote ones. */
export async function freeBytes(path: string): Promise<number> {
  const { blocks, bsize, bavail, bfree, files, ffree } = await statfs(path);
  if (files > 0 && ffree === 0) return 0;
  return blocks === 0 ? Infinity : bsize * (process.getuid?.() === 0 ? bfree : bavail);
}
