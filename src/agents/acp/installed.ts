import { findProgram } from '../find-program';
import { ACP_PRESETS, type AcpPreset } from './presets';

export interface FoundAgent extends Pick<AcpPreset, 'id' | 'name' | 'install' | 'signIn' | 'tested'> {
  /** Where the program that Tower would start is. */
  path?: string;
  /** The agent's own command is there, but not the adapter through which it speaks ACP. */
  hasCli: boolean;
}

/** Every preset, and whether it is installed. Starts nothing. */
export function findAgents(env: NodeJS.ProcessEnv): Promise<FoundAgent[]> {
  return Promise.all(
    ACP_PRESETS.map(async ({ id, name, install, signIn, tested, command: [program = ''] }) => {
      const path = (await findProgram(program, env)) ?? undefined;
      const hasCli = !path && (await findProgram(id, env)) !== null;
      return { id, name, install, signIn, tested, path, hasCli };
    }),
  );
}
