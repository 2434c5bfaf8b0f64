import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from '../../platform/files';

const PREFIX = '.rollout-scout.keep.';

/**
 * An empty file for each Keep that the manifest could not take. Most full disks still accept one, and it tells
 * other windows, and this one after a restart, that the probe is no orphan.
 */
export class KeepMarks {
  constructor(private readonly folder: string) {}

  async ids(): Promise<string[]> {
    const names = await namesIn(this.folder);
    return names.filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length));
  }

  set(id: string, kept: boolean): Promise<void> {
    const path = join(this.folder, PREFIX + id);
    return kept ? writeFile(path, '', { flag: 'a' }) : rm(path, { force: true });
  }
}
