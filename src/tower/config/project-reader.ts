import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';
import { LOCKFILES } from './project-files';
import type { ProjectFiles } from './toolchain';

/** What suggestions ask of git. `History` answers it. */
export interface ProjectHistory {
  resolve(name: string): Promise<string | undefined>;
  commits(range: { tip: string; firstParent: boolean; limit: number }): Promise<{ parents: string[] }[]>;
}

/** With a history, a lockfile counts only if it is committed, since no worktree would have it otherwise. */
export async function readProject(checkout: string, history?: ProjectHistory): Promise<ProjectFiles> {
  const names: string[] = [];
  for (const entry of await readdir(checkout, { withFileTypes: true })) {
    const mustBeCommitted = history && LOCKFILES.includes(entry.name);
    if (entry.isDirectory() || (mustBeCommitted && !(await history.resolve(`HEAD:${entry.name}`)))) continue;
    names.push(entry.name);
  }
  return {
    names: names.sort(),
    read: async (name) => (await readTextIfPresent(join(checkout, name)).catch(() => undefined)) ?? '',
  };
}
