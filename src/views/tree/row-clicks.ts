import * as vscode from 'vscode';

/**
 * Gives each different click on a row a command of its own, which takes no arguments.
 * The editor discards the arguments of a row's command at every redraw, while the old row is still on screen,
 * and a click then fails with "command not found".
 */
export class RowClicks implements vscode.Disposable {
  private readonly ids = new Map<string, string>();
  private readonly registrations: vscode.Disposable[] = [];

  constructor(private readonly viewId: string) {}

  withoutArguments({ title, command, arguments: args = [] }: vscode.Command): vscode.Command {
    const key = JSON.stringify([command, args]);
    let id = this.ids.get(key);
    if (!id) {
      // The underscore keeps it out of the editor's lists of commands.
      id = `_${this.viewId}.click${this.ids.size}`;
      this.ids.set(key, id);
      const run = (): unknown => vscode.commands.executeCommand(command, ...(args as unknown[]));
      this.registrations.push(vscode.commands.registerCommand(id, run));
    }
    return { title, command: id };
  }

  dispose(): void {
    for (const registration of this.registrations) registration.dispose();
  }
}
