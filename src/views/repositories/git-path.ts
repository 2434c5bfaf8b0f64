import * as vscode from 'vscode';
import { preferProgram } from '../../platform/programs';

/**
 * Makes Tower run the git that the editor's `git.path` names. Only the user's own settings count,
 * because a cloned repository or an agent could write a workspace's.
 */
export function followGitPath(): vscode.Disposable {
  const apply = (): void => {
    const setting = vscode.workspace.getConfiguration('git').inspect('path')?.globalValue;
    preferProgram(
      'git',
      [setting].flat().filter((path) => typeof path === 'string'),
    );
  };
  apply();
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration('git.path')) apply();
  });
}
