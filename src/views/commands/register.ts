import * as vscode from 'vscode';
import { repositoriesMeant } from '../repositories/pick';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { targetOf } from '../ui/target';
import { missionCommand, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { registerConfiguration } from './configuration';
import { registerConflicts } from './conflicts';
import { registerCrew } from './crew';
import { Documents } from './documents';
import { registerFindings } from './findings';
import { registerLanding } from './landing';
import { registerMaintenance } from './maintenance';
import { registerPullRequests } from './pull-requests';
import { registerRemote } from './remote';
import { RunTerminals } from './run-mission';
import { registerRunPlan } from './run-plan';
import { registerSignIn } from './sign-in';
import { showSpending } from './spending';
import { registerTakingBack } from './taking-back';
import { registerWork } from './work';

export function registerCommands(workbench: Workbench): void {
  const { command, context, repositories } = workbench;
  const documents = new Documents();
  const runs = new RunTerminals(context);
  context.subscriptions.push(documents, runs);
  registerCrew(workbench, documents);
  registerWork(workbench, documents);
  registerLanding(workbench, documents);
  registerConflicts(workbench);
  registerRunPlan(workbench);
  registerRemote(workbench);
  registerPullRequests(workbench);
  registerSignIn(workbench);
  registerTakingBack(workbench);
  registerFindings(workbench);
  registerMaintenance(workbench, documents, runs);
  registerConfiguration(workbench, documents);
  missionCommand(workbench, 'runMission', vscode.l10n.t('Run the work of which mission?'), (mission) =>
    runs.run(mission),
  );
  repositoryCommand(workbench, 'showSpending', showSpending);

  command('tower.markRead', async (argument) => {
    for (const repository of await repositoriesMeant(repositories, argument)) {
      const { messages } = await repository.run('inbox', { limit: 1000 });
      if (messages.length === 0 && repositories.all.length === 1) {
        tell('info', vscode.l10n.t('There are no unread messages.'));
      }
    }
  });
  command('tower.openMessage', async (argument, text) => {
    const { messageId } = targetOf(argument);
    if (!messageId) return;
    // Its row goes once it is read, so the next click must not replace the tab.
    await documents.show(messageId, String(text));
    const [repository] = await repositoriesMeant(repositories, argument);
    await repository?.run('inbox', { ids: [messageId] });
  });
  command('tower.refresh', async () => {
    await repositories.scan();
    await Promise.all(repositories.all.map((repository) => repository.refresh()));
    await execute('tower.missions.focus');
  });
  command('tower.getStarted', () =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`),
  );
  command('tower.showCheckout', () => vscode.commands.executeCommand('workbench.view.scm'));
  command('tower.showText', (name, text) => documents.show(String(name), String(text), { preview: true }));
}
