import { dirname, join } from 'node:path';
import type { Log } from '../platform/events';
import { AcpRuntime } from './acp/acp-runtime';
import { type DshOptions, DshRuntime } from './dsh/dsh-runtime';
import type { AgentRuntime } from './runtime';

export interface RuntimeOptions {
  /** The built plugin, `dist/dsh-plugin.mjs`, with `cli.js` beside it. */
  pluginPath: string;
  log: Log;
  dshSettings?: DshOptions['settings'];
  /** The agents' environment. By default this process's own. */
  env?: NodeJS.ProcessEnv;
}

export interface Runtimes {
  dsh: DshRuntime;
  acp: AgentRuntime;
  dispose(): Promise<void>;
}

/** Starts nothing until a runtime is first used. */
export function createRuntimes(options: RuntimeOptions): Runtimes {
  const { pluginPath, log, dshSettings = () => ({}), env = process.env } = options;
  const dsh = new DshRuntime({ pluginPath, log, env, settings: dshSettings });
  const acp = new AcpRuntime({ env, log, cliPath: join(dirname(pluginPath), 'cli.js') });
  return {
    dsh,
    acp,
    dispose: async () => {
      await Promise.all([dsh.dispose(), acp.dispose()]);
    },
  };
}
