import { resolve } from 'node:path';
import which from 'which';

/** The absolute path, so that it names the same program in whichever folder it is started. */
export async function findProgram(name: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  const found = await which(name, { path: env.PATH ?? env.Path, nothrow: true });
  return found && resolve(found);
}
