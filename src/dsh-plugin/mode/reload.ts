import type { PluginConfig } from '../../agents/dsh/protocol';
import { CodedError, messageOf } from '../../platform/errors';
import type { Context, Fiber } from '../dsh';
import { harmlesslyAsync } from './faults';

/** Time for the command or tool call that asked for the reload to finish. */
const DELAY_MS = 250;

/**
 * Reads the plugin's file again, and lets it take the place of the running part. DSH is not asked to do that,
 * because from 0.2 it no longer loads a row anew when its name changes.
 */
export async function reloadPlugin(
  context: Context,
  running: Fiber,
  pluginUrl: string,
  config: PluginConfig,
): Promise<string> {
  const url = new URL(`?v=${Date.now()}`, pluginUrl).href;
  const fresh = (await import(url).catch((error: unknown) => {
    const message = `The plugin could not be loaded again. Restart DSH instead. ${messageOf(error)}`;
    throw new CodedError('reload-unavailable', message);
  })) as { apply(context: Context, config: PluginConfig): void };
  const replace = async (): Promise<void> => {
    await running.dispose();
    fresh.apply(context, config);
  };
  setTimeout(() => void harmlesslyAsync(replace), DELAY_MS);
  return 'Tower reloads within a few seconds. The mode stays as it is.';
}
