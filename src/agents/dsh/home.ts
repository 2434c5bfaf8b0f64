import { resolve } from 'node:path';
import { expandHome } from '../../platform/files';

/** The folder in which DSH keeps its data, by DSH's own rule. */
export function dshHome(env: NodeJS.ProcessEnv): string {
  const named = env.DSH_HOME?.trim() ? env.DSH_HOME : '~/.dsh';
  return resolve(expandHome(named));
}

/** DSH reads the `.env` of the folder it starts in, so it starts in this one and never in a repository. */
export function workFolder(home: string): string {
  return resolve(home, 'tower-scout');
}
