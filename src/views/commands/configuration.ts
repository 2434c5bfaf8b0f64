import * as vscode from 'vscode';
import { exists, writeAtomic } from '../../platform/files';
import { EMPTY_CONFIG } from '../../tower/config/edit';
import { configFile, sharedFile, writeSharedSettings } from '../../tower/config/settings';
import { EDITOR } from '../../tower/model/callers';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { withText } from '../ui/questions';
import { repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import type { Documents } from './documents';
import { askToRunUnconfined } from './sandbox-questions';
import { chooseSettings } from './suggested-settings';
import { trustSettings } from './trust-settings';

const { l10n } = vscode;

export function registerConfiguration(workbench: Workbench, documents: Documents): void {
  const { command, context } = workbench;
  command('tower.openSettings', () =>
    vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${context.extension.id}`),
  );
  repositoryCommand(workbench, 'openConfig', async (repository) => {
    // This is the button of every mistake in the configuration, so it leads to the file that has it.
    const listing = await repository.tower.run('config', {}, EDITOR).catch(() => undefined);
    if (listing?.warnings) return openShared(repository);
    const file = configFile(repository.tower.repository.stateDir);
    if (!(await exists(file))) await writeAtomic(file, EMPTY_CONFIG);
    await vscode.window.showTextDocument(vscode.Uri.file(file));
  });
  repositoryCommand(workbench, 'openSharedConfig', openShared);
  repositoryCommand(workbench, 'trustConfig', (repository) => trustSettings(repository, documents));
  repositoryCommand(workbench, 'shareSettings', async (repository) => {
    const outcome = await chooseSettings(repository, { shared: true });
    if (outcome === 'cancelled') return;
    await openShared(repository);
    tell('info', l10n.t('Commit .tower/config.json on the base, and it counts in every clone.'));
  });
  repositoryCommand(workbench, 'runUnconfined', async (repository) => {
    const isAllowed = await askToRunUnconfined(repository);
    if (isAllowed) tell('info', l10n.t('Checks and set-up now run without the sandbox. Try again.'));
    if (isAllowed === undefined) tell('info', l10n.t('No check is waiting for the sandbox.'));
  });
  repositoryCommand(workbench, 'configureCommands', async (repository) => {
    if ((await chooseSettings(repository)) !== 'nothing-to-offer') return;
    tell(
      'info',
      l10n.t('Tower has no commands to suggest here. Set worktrees.setup and checks.commands yourself.'),
      ['openConfig'],
      { checkout: repository.checkout },
    );
  });
  repositoryCommand(workbench, 'setBase', async (repository) => {
    const value = (await repository.current()).base ?? undefined;
    const prompt = l10n.t('Which branch do missions merge into?');
    await withText(['base', repository.checkout], prompt, { value }, async (base) => {
      const result = await repository.run('init', { base, reanchor: true });
      tell('info', l10n.t('Missions merge into {0}.', result.base));
    });
  });
}

async function openShared({ tower: { repository } }: OpenRepository): Promise<void> {
  const file = sharedFile(repository);
  if (!(await exists(file))) await writeSharedSettings(repository, {});
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
