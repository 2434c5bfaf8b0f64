import { findProgram } from '../find-program';
import { ACP_PRESETS } from './presets';
import type { AcpPreset } from './presets/preset';

export interface FoundAgent extends Pick<AcpPreset, 'id' | 'name' | 'signIn' | 'tested'> {
  /** The command that installs it. */
  install: string;
  /** Where the program that Tower would start is. */
  path?: string;
  /** The agent's own command is there, but not the adapter through which it speaks ACP. */
  hasCli: boolean;
}

/** Every preset, and whether it is installed. Starts nothing. */
export function findAgents(env: NodeJS.ProcessEnv): Promise<FoundAgent[]> {
  return Promise.all(
    ACP_PRESETS.map(async (preset) => {
      const { id, name, signIn, tested, command } = preset;
      const path = (await findProgram(command[0] ?? '', env)) ?? undefined;
      const hasCli = !path && (await findProgram(id, env)) !== null;
      return { id, name, install: installCommand(preset), signIn, tested, path, hasCli };
    }),
  );
}

export function installCommand(preset: AcpPreset): string {
  return `npm install -g ${preset.package}`;
}
