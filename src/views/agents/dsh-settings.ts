import { join } from 'node:path';
import * as vscode from 'vscode';
import type { DshSettings } from '../../agents/dsh/launch';
import { commandWords } from '../../platform/command-line';
import { CodedError } from '../../platform/errors';
import { configSchema } from '../../tower/config/schema';
import { untrusted } from '../ui/trust';
import { storedKey } from './stored-key';

export function installFolder(context: vscode.ExtensionContext): string {
  return join(context.globalStorageUri.fsPath, 'dsh');
}

export function pluginPath(context: vscode.ExtensionContext): string {
  return context.asAbsolutePath(join('dist', 'dsh-plugin.mjs'));
}

export async function dshSettings(context: vscode.ExtensionContext): Promise<DshSettings> {
  if (!vscode.workspace.isTrusted) throw new CodedError('spawn-unavailable', untrusted());
  // Only the user's own value: this window may show a worktree, whose settings an agent can write.
  const named = vscode.workspace.getConfiguration('tower').inspect('agents.dsh.command')?.globalValue;
  const { data, error } = configSchema.shape['agents.dsh.command'].safeParse(named);
  if (error) {
    throw new Error(vscode.l10n.t('Set tower.agents.dsh.command to a command line or a list of words.'));
  }
  return {
    command: commandWords(data),
    installFolder: installFolder(context),
    apiKey: await storedKey(context),
  };
}
