import { updatePluginCopy } from '../../agents/dsh/plugin-copy';
import { messageOf } from '../../platform/errors';
import type { Workbench } from '../workbench';
import { chooseAcpAgent } from './choose-acp-agent';
import { pluginPath } from './dsh-settings';
import { setUpDsh } from './set-up-dsh';

export function registerAgents(workbench: Workbench): void {
  const { command, context, runtimes, log } = workbench;
  command('tower.setUpDsh', () => setUpDsh(workbench));
  command('tower.chooseAcpAgent', chooseAcpAgent);
  // These bring the YAML library, which activation can do without.
  command('tower.connectDsh', async () => (await import('./connect-dsh')).connectDsh(workbench));
  command('tower.disconnectDsh', async () => (await import('./connect-dsh')).disconnectDsh(workbench));

  updatePluginCopy(runtimes.dsh.home, pluginPath(context)).catch((error: unknown) => {
    log(`DSH's copy of the plugin was not updated: ${messageOf(error)}`);
  });
}
