import * as vscode from 'vscode';
import { offerToEditorAgents } from './agents/mcp-provider';
import type { Repositories } from './repositories/repositories';
import type { RevisionFiles } from './review/revision-files';
import { PANELS, type PanelType } from './ui/panels';

/** Rows and notifications run these. They are not in the palette. */
const UNLISTED_COMMANDS = ['tower.showMission', 'tower.showText', 'tower.showCheckout'];

export function commandIds({ extension }: vscode.ExtensionContext): string[] {
  const { contributes } = extension.packageJSON as { contributes: { commands: { command: string }[] } };
  return [...contributes.commands.map(({ command }) => command), ...UNLISTED_COMMANDS];
}

/** What lies behind the entry points. */
export interface Responder {
  run(command: string, args: unknown[]): Promise<void>;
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
    ...commandIds(context).map((id) =>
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
