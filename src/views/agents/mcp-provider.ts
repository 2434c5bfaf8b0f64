import * as vscode from 'vscode';
import type { Disposable } from '../../platform/events';
import type { Repositories } from '../repositories/repositories';
import { cliPath } from './tower-launcher';

interface McpServerProvider {
  onDidChangeMcpServerDefinitions(listener: () => void): Disposable;
  provideMcpServerDefinitions(): object[];
}

/** Newer than the oldest editor that we support, and so than its type declarations. */
interface McpApi {
  lm: typeof vscode.lm & {
    registerMcpServerDefinitionProvider?(id: string, provider: McpServerProvider): vscode.Disposable;
  };
  McpStdioServerDefinition?: new (label: string, command: string, args: string[], env: object) => object;
}

/** Lists each repository as an MCP server for the editor's own agents, where the editor has such a list. */
export function offerToEditorAgents(
  context: vscode.ExtensionContext,
  repositories: Repositories,
): vscode.Disposable[] {
  const { lm, McpStdioServerDefinition: Definition }: McpApi = vscode;
  if (!Definition) return [];
  const registration = lm.registerMcpServerDefinitionProvider?.('tower', {
    onDidChangeMcpServerDefinitions: (listener) => repositories.onDidScan(listener),
    // `tower mcp` follows the bridge from host to host, and the editor never has to store a token.
    provideMcpServerDefinitions: () =>
      repositories.all.map(
        ({ name, checkout }) =>
          new Definition(`Tower (${name})`, process.execPath, [cliPath(context), '-C', checkout, 'mcp'], {
            ELECTRON_RUN_AS_NODE: '1',
          }),
      ),
  });
  return registration ? [registration] : [];
}
