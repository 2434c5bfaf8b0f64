import { join } from 'node:path';
import * as vscode from 'vscode';
import { exists, readTextIfPresent, writeAtomic } from '../../platform/files';
import { CONFIG_FILE } from '../../tower/config/layers';
import { parseConfig } from '../../tower/config/parse';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { askText } from '../ui/questions';
import { repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { EMPTY_CONFIG, withValue } from './config-file';
import { suggestCommands, type Suggestions } from './suggestions';

const { l10n } = vscode;
const KEYS: readonly (keyof Suggestions)[] = ['worktrees.copy', 'worktrees.setup', 'checks.commands'];

export function registerConfiguration(workbench: Workbench): void {
  const { command, context } = workbench;
  command('tower.openSettings', () =>
    vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${context.extension.id}`),
  );
  repositoryCommand(workbench, 'openConfig', async (repository) => {
    const file = configFile(repository);
    if (!(await exists(file))) await writeAtomic(file, EMPTY_CONFIG);
    await vscode.window.showTextDocument(vscode.Uri.file(file));
  });
  repositoryCommand(workbench, 'configureCommands', async (repository) => {
    if ((await chooseCommands(repository)) !== 'nothing-to-offer') return;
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

/** Before a repository's first worktree, offers commands that suit it. False where the person backs out. */
export async function offerCommandsOnce(
  { context }: Workbench,
  repository: OpenRepository,
): Promise<boolean> {
  const memo = `offeredCommands ${repository.checkout}`;
  const config = await repository.tower.config();
  if (context.globalState.get(memo) || KEYS.some((key) => config[key].length > 0)) return true;
  const outcome = await chooseCommands(repository);
  if (outcome === 'chosen') await context.globalState.update(memo, true);
  return outcome !== 'cancelled';
}

async function chooseCommands(
  repository: OpenRepository,
): Promise<'chosen' | 'cancelled' | 'nothing-to-offer'> {
  const [config, suggested] = await Promise.all([
    repository.tower.config(),
    suggestCommands(repository.checkout),
  ]);
  const isFirst = KEYS.every((key) => config[key].length === 0);
  const purposes = {
    'worktrees.copy': l10n.t('copy into each new worktree, where agents can read it'),
    'worktrees.setup': l10n.t('run in each new worktree'),
    'checks.commands': l10n.t('must pass before a merge'),
  };
  const items = KEYS.flatMap((key) =>
    [...new Set([...config[key], ...suggested[key]])].map((value) => ({
      label: oneLine(value),
      description: purposes[key],
      // Secrets are handed over only by a deliberate tick.
      picked: isFirst ? key !== 'worktrees.copy' : config[key].includes(value),
      key,
      value,
    })),
  );
  if (items.length === 0) return 'nothing-to-offer';
  const chosen = await vscode.window.showQuickPick(items, {
    title: l10n.t('Set-up and Checks for {0}', oneLine(repository.name)),
    placeHolder: l10n.t('Untick what you do not want, and press Enter.'),
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!chosen) return 'cancelled';

  const file = configFile(repository);
  let text = (await readTextIfPresent(file)) ?? EMPTY_CONFIG;
  for (const key of KEYS) {
    const values = items
      .filter((item) => item.key === key && chosen.includes(item))
      .map(({ value }) => value);
    if (JSON.stringify(values) !== JSON.stringify(config[key])) text = withValue(text, key, values);
  }
  // A key that the file spells another way would now stand twice. That is said, and nothing is written.
  parseConfig(text, file);
  await writeAtomic(file, text);
  return 'chosen';
}

function configFile({ tower }: OpenRepository): string {
  return join(tower.repository.stateDir, CONFIG_FILE);
}
