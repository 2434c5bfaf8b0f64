import * as vscode from 'vscode';
import { createRuntimes } from './agents/runtimes';
import { dshSettings, pluginPath } from './views/agents/dsh-settings';
import { askPermission } from './views/agents/permission-prompt';
import { registerAgents } from './views/agents/register';
import { registerCommand } from './views/command';
import { runPlan } from './views/commands/landing';
import { registerCommands } from './views/commands/register';
import { pickMission } from './views/missions/pick';
import { registerPages } from './views/pages/register';
import { Repositories } from './views/repositories/repositories';
import { registerReview } from './views/review/register';
import { registerScout } from './views/scout/register';
import { registerTrees } from './views/tree/register';
import type { Workbench } from './views/workbench';

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const channel = vscode.window.createOutputChannel('Tower & Scout', { log: true });
  const log = (line: string): void => channel.info(line);
  const runtimes = createRuntimes({
    pluginPath: pluginPath(context),
    dshSettings: () => dshSettings(context),
    log,
  });
  const repositories = new Repositories(async (tower) => {
    const { seekHosting } = await import('./bridge/hosting');
    return seekHosting({ tower, runtimes, approve: askPermission, scout: scout.dispatcher, log });
  }, log);
  const workbench: Workbench = {
    context,
    log,
    runtimes,
    repositories,
    command: (id, run) => void context.subscriptions.push(registerCommand(id, run, log)),
    pickMission: (argument, choice) => pickMission(repositories, argument, choice),
    runPlan: (repository, missionIds) => runPlan(workbench, repository, missionIds),
  };

  workbench.command('tower.showLog', () => channel.show());
  registerTrees(workbench);
  registerCommands(workbench);
  registerAgents(workbench);
  registerReview(workbench);
  registerPages(workbench);
  const scout = registerScout(workbench);

  shutDown = async () => {
    await Promise.allSettled([scout.dispose(), repositories.dispose()]);
    await runtimes.dispose();
    channel.dispose();
  };
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
