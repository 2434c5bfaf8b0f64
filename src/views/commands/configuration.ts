import * as vscode from 'vscode';
import { exists, writeAtomic } from '../../platform/files';
import { EMPTY_CONFIG } from '../../tower/config/edit';
import { configFile } from '../../tower/config/settings';
import { tell } from '../ui/notifications';
import { askText } from '../ui/questions';
import { repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { askToRunUnconfined } from './sandbox-questions';
import { chooseSettings } from './suggested-settings';

const { l10n } = vscode;

export function registerConfiguration(workbench: Workbench): void {
  const { command, context } = workbench;
  command('tower.openSettings', () =>
    vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${context.extension.id}`),
  );
  repositoryCommand(workbench, 'openConfig', async (repository) => {
    const file = configFile(repository.tower.repository.stateDir);
    if (!(await exists(file))) await writeAtomic(file, EMPTY_CONFIG);
    await vscode.window.showTextDocument(vscode.Uri.file(file));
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
    const base = await askText(l10n.t('Which branch do missions merge into?'), { value });
    if (base) {
      tell(
        'info',
        l10n.t('Missions merge into {0}.', (await repository.run('init', { base, reanchor: true })).base),
      );
    }
  });
}
