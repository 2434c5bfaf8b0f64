import * as vscode from 'vscode';
import { createRuntimes } from './agents/runtimes';
import { messageOf } from './platform/errors';
import { inert } from './views/plain-text';
import { registerScout } from './views/scout/register';
import type { Workbench } from './views/workbench';

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const channel = vscode.window.createOutputChannel('Tower & Scout', { log: true });
  context.subscriptions.push(channel);
  const log = (line: string): void => channel.info(line);
  const workbench: Workbench = {
    context,
    log,
    runtimes: createRuntimes({ pluginPath: context.asAbsolutePath('dist/dsh-plugin.mjs'), log }),
    command(id, run) {
      const guarded = async (...args: unknown[]): Promise<void> => {
        try {
          await run(...args);
        } catch (error) {
          void vscode.window.showErrorMessage(inert(messageOf(error)));
        }
      };
      context.subscriptions.push(vscode.commands.registerCommand(id, guarded));
    },
  };
  workbench.command('tower.showLog', () => channel.show());
  const scout = registerScout(workbench);
  shutDown = async () => {
    await scout.dispose();
    await workbench.runtimes.dispose();
  };
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
