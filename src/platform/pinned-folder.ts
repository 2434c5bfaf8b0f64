import { type BigIntStats, closeSync, fstatSync, openSync, statSync } from 'node:fs';
import { hasErrno } from './errors';

/** What is now at a folder's path: that folder, nothing, or another folder. */
export type Place = 'here' | 'missing' | 'replaced';

/**
 * Equal for all paths of one folder, and different for a copy. Undefined where there is no such folder,
 * and `unknown` where the disk does not tell.
 */
export function folderId(path: string): string | undefined {
  try {
    return idOf(statSync(path, { bigint: true }), path);
  } catch (error) {
    return hasErrno(error, 'ENOENT', 'ENOTDIR') ? undefined : 'unknown';
  }
}

/** Some network drives number no files. */
function idOf({ dev, ino }: BigIntStats, path: string): string {
  return ino === 0n ? path : `${dev}:${ino}`;
}

/** Remembers which folder was at a path, for a process that outlives a move or a new clone. */
export class PinnedFolder {
  private pinned?: { id?: string; handle?: number };

  constructor(private readonly path: string) {}

  /** Always `here` while the folder is not pinned. */
  get place(): Place {
    if (!this.pinned) return 'here';
    const { id } = this.pinned;
    const found = folderId(this.path);
    if (found === undefined) return 'missing';
    return found === id || found === 'unknown' || id === 'unknown' ? 'here' : 'replaced';
  }

  pin(): void {
    this.pinned ??= this.open() ?? { id: folderId(this.path) };
  }

  unpin(): void {
    if (this.pinned?.handle !== undefined) closeSync(this.pinned.handle);
    this.pinned = undefined;
  }

  /** A deleted folder's number goes to the next new one, unless it is still open. Windows does not reuse it. */
  private open(): PinnedFolder['pinned'] {
    if (process.platform === 'win32') return undefined;
    try {
      const handle = openSync(this.path, 'r');
      return { handle, id: idOf(fstatSync(handle, { bigint: true }), this.path) };
    } catch {
      return undefined;
    }
  }
}
