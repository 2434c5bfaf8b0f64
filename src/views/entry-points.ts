import * as vscode from 'vscode';
import { offerToEditorAgents } from './agents/mcp-provider';
import { COMMAND_IDS, type CommandId } from './contributions/commands';
import type { Repositories } from './repositories/repositories';
import type { RevisionFiles } from './review/revision-files';
import { PANELS, type PanelType } from './ui/panels';

/** Answers the entry points, once it has been loaded. */
export interface Responder {
  run(command: CommandId, args: unknown[]): Promise<void>;
  restore(type: PanelType, panel: vscode.WebviewPanel, saved: unknown): Promise<void>;
}

interface Parts {
  context: vscode.ExtensionContext;
  repositories: Repositories;
  files: RevisionFiles;
  features: () => Promise<Responder>;
}

/** Every way in which the editor may call on the extension. All must be there when activation returns. */
export function registerEntryPoints({ context, repositories, files, features }: Parts): vscode.Disposable[] {
  return [
    ...COMMAND_IDS.map((id) =>
      vscode.commands.registerCommand(id, async (...args: unknown[]) => (await features()).run(id, args)),
    ),
    ...PANELS.map((type) =>
      vscode.window.registerWebviewPanelSerializer(type, {
        deserializeWebviewPanel: async (panel, saved) => (await features()).restore(type, panel, saved),
      }),
    ),
    files.register(),
    ...offerToEditorAgents(context, repositories),
  ];
}
