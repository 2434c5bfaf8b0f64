import * as vscode from 'vscode';
import { ACP_PRESETS } from '../../agents/acp/presets';
import { findProgram } from '../../agents/find-program';

export async function chooseAcpAgent(): Promise<void> {
  const presets = await Promise.all(
    ACP_PRESETS.map(async ({ id, name, command, tested }) => ({
      id,
      label: name,
      description: [
        tested ? vscode.l10n.t('tested with {0}', tested) : vscode.l10n.t('not tested'),
        ...((await findProgram(command[0] ?? '', process.env)) ? [] : [vscode.l10n.t('not on PATH')]),
      ].join(' · '),
      detail: command.join(' '),
    })),
  );
  const other = { id: undefined, label: vscode.l10n.t('Another Agent…') };
  const choice = await vscode.window.showQuickPick([...presets, other], {
    placeHolder: vscode.l10n.t('Which agent should be worker and reviewer? It runs outside any sandbox.'),
  });
  if (!choice) return;
  const prompt = vscode.l10n.t('The command line that starts the agent with the Agent Client Protocol');
  const command = choice.id ?? (await vscode.window.showInputBox({ prompt, ignoreFocusOut: true }))?.trim();
  if (!command) return;

  const settings = vscode.workspace.getConfiguration('tower');
  await settings.update('agents.acp.command', command, vscode.ConfigurationTarget.Global);
  await settings.update('spawn.runtime', 'acp', vscode.ConfigurationTarget.Global);
  void vscode.window.showInformationMessage(
    vscode.l10n.t('New workers and reviewers use this agent. Set tower.spawn.runtime to "dsh" to go back.'),
  );
}
