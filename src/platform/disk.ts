import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { lstat, statfs } from 'node:fs/promises';
import { sep } from 'node:path';
import { inSlices } from './slices';

/** Measures one path after another. A file with several hard links counts once, for the first path that has it. */
export class SizeMeter {
  /** The inodes that were counted, by device. */
  private readonly counted = new Map<bigint | number, Set<bigint | number>>();

  /** The bytes of a file, or of the files under a folder. Links are not followed. What cannot be read counts as nothing. */
  async sizeOf(root: string): Promise<number> {
    const top = await lstat(root).catch(() => undefined);
    let bytes = 0;
    await inSlices(top?.isDirectory() ? filesUnder(root) : [[root]], (files) => {
      for (const file of files) bytes += this.sizeOfFile(file);
    });
    return bytes;
  }

  private sizeOfFile(path: string): number {
    try {
      const entry = lstatSync(path);
      return entry.nlink === 1 || this.isFirstLink(path, entry) ? entry.size : 0;
    } catch {
      return 0;
    }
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

const BATCH = 100;

/** All that lies under a folder and is no folder, in batches that each fit into a slice. */
function* filesUnder(root: string): Generator<string[]> {
  const folders = [root];
  for (let folder = folders.pop(); folder !== undefined; folder = folders.pop()) {
    const files: string[] = [];
    for (const entry of entriesIn(folder)) {
      (entry.isDirectory() ? folders : files).push(folder + sep + entry.name);
      if (files.length === BATCH) yield files.splice(0);
    }
    yield files;
  }
}

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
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
