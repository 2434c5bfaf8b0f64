import * as vscode from 'vscode';
import { updatePluginCopy } from '../../agents/dsh/plugin-copy';
import { messageOf } from '../../platform/errors';
import { missionCommand, repositoryCommand } from '../commands/perform';
import type { Workbench } from '../workbench';
import { chooseAcpAgent } from './choose-acp-agent';
import { pluginPath } from './dsh-settings';
import { offerToEditorAgents } from './mcp-provider';
import { copyMcpConfiguration, openTerminal } from './other-clients';
import { setUpDsh } from './set-up-dsh';
import { followStoredKey } from './stored-key';
import { updateLauncher } from './tower-launcher';

export function registerAgents(workbench: Workbench): void {
  const { command, context, runtimes, log } = workbench;
  command('tower.setUpDsh', () => setUpDsh(workbench));
  command('tower.chooseAcpAgent', chooseAcpAgent);
  // These three bring the YAML library, which activation can do without.
  command('tower.connectDsh', async () => (await import('./connect-dsh')).connectDsh(workbench));
  command('tower.disconnectDsh', async () => (await import('./connect-dsh')).disconnectDsh(workbench));
  repositoryCommand(workbench, 'planFromGoal', async (repository) =>
    (await import('./plan-from-goal')).planFromGoal(workbench, repository),
  );
  repositoryCommand(workbench, 'copyMcpConfiguration', (repository) =>
    copyMcpConfiguration(context, repository),
  );
  missionCommand(workbench, 'openTerminal', vscode.l10n.t('Open a terminal for which mission?'), (mission) =>
    openTerminal(context, mission),
  );
  offerToEditorAgents(workbench);
  context.subscriptions.push(followStoredKey(context));

  Promise.all([updatePluginCopy(runtimes.dsh.home, pluginPath(context)), updateLauncher(context)]).catch(
    (error: unknown) => log(`A file from an earlier release was not updated: ${messageOf(error)}`),
  );
}
