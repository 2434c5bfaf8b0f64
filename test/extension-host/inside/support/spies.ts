import * as vscode from 'vscode';
import type { Trees } from '../../../../src/views/tree/row-tree';

/** The extension's trees, by the id of their view. */
export const trees = new Map<string, Trees['missions']>();
/** The extension's commands that have not ended yet, whether a test or a button started them. */
export const running = new Set<{ id: string }>();
/** The editor's own commands that the extension has run, each with its arguments. */
export const editorCommands: unknown[][] = [];
/** The names of the output channels that the extension has brought into view. */
export const shownChannels: string[] = [];

/** Records what the editor's API does not let a test read back. Every call still goes through, but for one. */
export function spyOnExtension() {
  const { createTreeView, createOutputChannel } = vscode.window;
  const { executeCommand } = vscode.commands;
  Object.assign(vscode.window, {
    createTreeView(id: string, options) {
      trees.set(id, options.treeDataProvider);
      return createTreeView(id, options);
    },
    createOutputChannel(name: string, options) {
      const channel = createOutputChannel(name, options);
      const { show } = channel;
      channel.show = (...args) => {
        shownChannels.push(name);
        Reflect.apply(show, channel, args);
      };
      return channel;
    },
  });
  Object.assign(vscode.commands, {
    async executeCommand(id: string, ...args: unknown[]) {
      const call = { id };
      if (/^(tower|scout)\./.test(id)) running.add(call);
      else editorCommands.push([id, ...args]);
      // A second window would start a second extension host.
      if (id === 'vscode.openFolder') return undefined;
      try {
        return await executeCommand(id, ...args);
      } finally {
        running.delete(call);
      }
    },
  });
}
