import * as vscode from 'vscode';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { targetOf } from '../ui/target';
import type { OpenRepository } from './open-repository';
import type { Repositories } from './repositories';

const { l10n } = vscode;

/** The repository that a command's argument names, or all of them. Where there is none, it says so. */
export async function repositoriesMeant(
  repositories: Repositories,
  argument: unknown,
): Promise<OpenRepository[]> {
  if ((await repositories.settled()).length === 0) await repositories.scan();
  const { checkout } = targetOf(argument);
  const meant = repositories.all.filter((each) => (checkout ?? each.checkout) === each.checkout);
  if (meant.length === 0) {
    const text = l10n.t('Tower needs a git repository. Open one, or run "git init" and make a first commit.');
    tell('info', text, ['showLog']);
  }
  return meant;
}

/** The one repository that a command is for. It asks where several could be meant. */
export async function pickRepository(
  repositories: Repositories,
  argument?: unknown,
): Promise<OpenRepository | undefined> {
  const meant = await repositoriesMeant(repositories, argument);
  if (meant.length < 2) return meant[0];
  const items = meant.map((repository) => ({
    label: oneLine(repository.name),
    description: oneLine(repository.checkout),
    repository,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: l10n.t('Which repository?') }))?.repository;
}
