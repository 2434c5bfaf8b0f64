import type * as vscode from 'vscode';
import { updatePluginCopy } from '../../agents/dsh/plugin-copy';
import { createRuntimes, type Runtimes } from '../../agents/runtimes';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { dshSettings, pluginPath } from './dsh-settings';
import { followStoredKey } from './stored-key';
import { updateLauncher } from './tower-launcher';

/** The window's runtimes. What an earlier release left for agents to run is brought up to this one. */
export function editorRuntimes(context: vscode.ExtensionContext, log: Log): Runtimes {
  const plugin = pluginPath(context);
  const runtimes = createRuntimes({ pluginPath: plugin, dshSettings: () => dshSettings(context), log });
  context.subscriptions.push(followStoredKey(context));
  Promise.all([updatePluginCopy(runtimes.dsh.home, plugin), updateLauncher(context)]).catch(
    (error: unknown) => log(`A file from an earlier release was not updated: ${messageOf(error)}`),
  );
  return runtimes;
}
