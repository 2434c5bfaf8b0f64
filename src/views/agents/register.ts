import * as vscode from 'vscode';
import { missionCommand, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { chooseDefaultAgents } from './choose-agent';
import { copyMcpConfiguration, openTerminal } from './other-clients';
import { setUpDsh } from './set-up-dsh';
import { offerToResume } from './stopped-agents';

export function registerAgents(workbench: Workbench): void {
  const { command, context } = workbench;
  offerToResume(workbench);
  command('tower.setUpDsh', () => setUpDsh(workbench));
  command('tower.chooseAcpAgent', () => chooseDefaultAgents(workbench));
  // These three bring the YAML library, which nothing else needs.
  command('tower.connectDsh', async () => (await import('./connect-dsh')).connectDsh(workbench));
  command('tower.disconnectDsh', async () => (await import('./connect-dsh')).disconnectDsh(workbench));
  repositoryCommand(workbench, 'copyMcpConfiguration', (repository) =>
    copyMcpConfiguration(context, repository),
  );
  missionCommand(workbench, 'openTerminal', vscode.l10n.t('Open a terminal for which mission?'), (mission) =>
    openTerminal(context, mission),
  );
}
