import { whyNoSandbox } from '../../platform/sandbox-trouble';
import type { Config } from './schema';
import { isUnset, type Setting } from './settings';

/** Whether any of these settings runs a command in a worktree. */
export function hasCommands(config: Partial<Config>): boolean {
  const keys = [
    'checks.commands',
    'worktrees.setup',
    'worktrees.run',
    'worktrees.teardown',
    'merge.regenerate',
  ] as const;
  return keys.some((key) => Object.keys(config[key] ?? []).length > 0);
}

/** Whether to offer `sandbox.commands`: nobody has set it, there are or will be commands, and it would work. */
export async function mayOfferSandbox(
  settings: readonly Setting[],
  suggested: Partial<Config> = {},
): Promise<boolean> {
  const inForce = Object.fromEntries(settings.map(({ key, value }) => [key, value]));
  return (
    isUnset(settings, 'sandbox.commands') &&
    [inForce, suggested].some(hasCommands) &&
    !(await whyNoSandbox(process.env))
  );
}
