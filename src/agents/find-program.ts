import { basename, resolve } from 'node:path';
import which from 'which';
import { programsOnPath } from '../platform/programs';

/** The absolute path, so that it names the same program in whichever folder it is started. */
export async function findProgram(name: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  if (basename(name) === name) return programsOnPath(name, env)[0] ?? null;
  return which(resolve(name), { nothrow: true });
}
