import * as vscode from 'vscode';
import { permissionRequestsOf } from '../missions/groups';
import type { OpenRepository } from '../repositories/open-repository';
import { runCommand } from '../workbench/run-command';
import type { Workbench } from '../workbench/workbench';
import { answerRequest, notifyOf, requestsIn } from './answer-request';

const { l10n } = vscode;

/** Tells of each permission request once, in every window that shows its repository. */
export function registerRequests({ context, repositories, command, log }: Workbench): void {
  // The notification slips out of view after some seconds, while the agent goes on waiting.
  const reminder = vscode.window.createStatusBarItem('tower.requests', vscode.StatusBarAlignment.Left);
  reminder.name = l10n.t('Tower Permission Requests');
  reminder.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  reminder.command = 'tower.answerRequest';
  let told = new Set<string>();

  const notify = async (repository: OpenRepository, id: string): Promise<void> => {
    const request = (await requestsIn(repository)).find((each) => each.id === id);
    if (request) await notifyOf(repository, request);
  };

  function follow(): void {
    const waiting = repositories.all.flatMap((repository) =>
      (repository.lastOverview?.missions ?? [])
        .flatMap(permissionRequestsOf)
        .map((request) => ({ ...request, repository })),
    );
    for (const { id, repository } of waiting.filter((request) => !told.has(request.id))) {
      void runCommand(
        'tower.answerRequest',
        () => notify(repository, id),
        { checkout: repository.checkout },
        log,
      );
    }
    told = new Set(waiting.map(({ id }) => id));

    const [first] = waiting;
    if (!first) {
      reminder.hide();
      return;
    }
    const text =
      waiting.length === 1
        ? l10n.t('{0} waits for permission', first.agent)
        : l10n.t('{0} requests wait for permission', waiting.length);
    reminder.text = `$(shield) ${text}`;
    reminder.show();
  }

  follow();
  context.subscriptions.push(reminder, repositories.onDidChange(follow));
  command('tower.answerRequest', (argument) => answerRequest(repositories, argument));
}
