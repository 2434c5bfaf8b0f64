import { whyNoSandbox } from '../../platform/sandbox-trouble';
import { loadConfig } from './layers';
import type { Config } from './schema';
import { readSettings } from './settings';

/** Whether any of these settings runs a command in a worktree. */
export function hasCommands(config: Partial<Config>): boolean {
  const keys = ['checks.commands', 'worktrees.setup', 'worktrees.teardown', 'merge.regenerate'] as const;
  return keys.some((key) => Object.keys(config[key] ?? []).length > 0);
}

/** Whether to offer `sandbox.commands`: nobody has set it, there are or will be commands, and it would work. */
export async function mayOfferSandbox(stateDir: string, suggested: Partial<Config> = {}): Promise<boolean> {
  const [settings, config] = await Promise.all([readSettings(stateDir), loadConfig(stateDir)]);
  const isUnset = settings.some(({ key, source }) => key === 'sandbox.commands' && source === 'default');
  return isUnset && [config, suggested].some(hasCommands) && !(await whyNoSandbox(process.env));
}
