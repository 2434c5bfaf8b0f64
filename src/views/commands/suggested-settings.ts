import * as vscode from 'vscode';
import { localCopyNotes } from '../../tower/config/overruling';
import { mayOfferSandbox } from '../../tower/config/sandbox-offer';
import type { Config } from '../../tower/config/schema';
import { isUnset, ownValues, writeSettings, writeSharedSettings } from '../../tower/config/settings';
import { suggestSettings, suggestSpares, type Suggestions } from '../../tower/config/suggestions';
import { assertTrusted } from '../../tower/config/trust';
import type { OpenRepository } from '../repositories/open-repository';
import { tellWarnings } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import type { Workbench } from '../workbench/workbench';
import { sandboxMemo, settleSandbox } from './sandbox-questions';

const { l10n } = vscode;
const LISTS = ['worktrees.copy', 'worktrees.setup', 'worktrees.keep', 'checks.commands'] as const;

/** One command, file or strategy that can be ticked. */
interface Item extends vscode.QuickPickItem {
  key: keyof Suggestions | 'worktrees.spares' | 'sandbox.commands';
  value: string;
  /** For `merge.regenerate`, the files that the command makes. */
  glob?: string;
  isInForce: boolean;
}

/** Before a repository's first worktree, offers settings that suit it. False where the person backs out. */
export async function offerSettingsOnce(workbench: Workbench, repository: OpenRepository): Promise<boolean> {
  const memo = `offeredCommands ${repository.checkout}`;
  const { globalState } = workbench.context;
  const config = await repository.tower.config();
  // The team has made these choices. The operation that follows is refused, and offers to trust them.
  if (config.untrusted) return true;
  if (globalState.get(memo) || !isFirstUse(config)) {
    return settleSandbox(workbench, repository);
  }
  const outcome = await chooseSettings(repository);
  if (outcome === 'chosen') {
    for (const key of [memo, sandboxMemo(repository)]) await globalState.update(key, true);
  }
  return outcome !== 'cancelled';
}

/** With `shared`, all that is ticked goes to the working `.tower/config.json`, and not only what was changed. */
export async function chooseSettings(
  repository: OpenRepository,
  { shared = false } = {},
): Promise<'chosen' | 'cancelled' | 'nothing-to-offer'> {
  const { tower, checkout, name } = repository;
  const { stateDir } = tower.repository;
  const [config, { settings }, suggested] = await Promise.all([
    tower.config(),
    repository.run('config', {}),
    suggestSettings(checkout, tower.history),
  ]);
  // What is chosen here would overrule committed settings that the person has not seen.
  assertTrusted(config);
  const own = shared ? ownValues(settings, ['merge.strategy', 'sandbox.commands']) : {};
  const items = [
    ...listItems(config, suggested),
    ...spareItems(config, suggested),
    ...runItems(config, suggested),
    ...regenerateItems(config, suggested),
    ...(isUnset(settings, 'merge.strategy') ? strategyItems(suggested) : []),
    ...((await mayOfferSandbox(settings, suggested)) ? [sandboxItem()] : []),
    ...ownItems(own),
  ].map((item) => ({
    ...item,
    // Secrets are handed over only by a deliberate tick.
    picked: item.isInForce || (isFirstUse(config) && item.key !== 'worktrees.copy'),
  }));
  if (items.length === 0) return 'nothing-to-offer';
  const chosen = await vscode.window.showQuickPick(items, {
    title: l10n.t('Set-up and Checks for {0}', oneLine(name)),
    placeHolder: l10n.t('Untick what you do not want, and press Enter.'),
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!chosen) return 'cancelled';

  const changed = new Set(
    items.filter((item) => chosen.includes(item) !== item.isInForce).map(({ key }) => key),
  );
  const ticked = items.filter((item) => chosen.includes(item));
  const keys = [...changed, ...(shared ? ticked.map(({ key }) => key) : [])];
  const values = Object.fromEntries(keys.map((key) => [key, valueOf(key, ticked)]));
  await (shared ? writeSharedSettings(tower.repository, values) : writeSettings(stateDir, values));
  const copies = settings.filter(
    ({ key, source }) => shared && source === 'repository' && values[key] !== undefined,
  );
  const notes = localCopyNotes(copies.map(({ key }) => key));
  tellWarnings(
    notes.map(({ detail }) => translated(detail)),
    ['openConfig'],
    { checkout },
  );
  return 'chosen';
}

function isFirstUse(config: Config): boolean {
  return LISTS.every((key) => config[key].length === 0);
}

function listItems(config: Config, suggested: Suggestions): Item[] {
  const purposes = {
    'worktrees.copy': l10n.t('copy into each new worktree, where agents can read it'),
    'worktrees.setup': l10n.t('run in each new worktree'),
    'worktrees.keep': l10n.t('keep between checks'),
    'checks.commands': l10n.t('must pass before a merge'),
  };
  return LISTS.flatMap((key) =>
    [...new Set([...config[key], ...(suggested[key] ?? [])])].map((value) => ({
      label: oneLine(value),
      description: purposes[key],
      key,
      value,
      isInForce: config[key].includes(value),
    })),
  );
}

function spareItems(config: Config, suggested: Suggestions): Item[] {
  const key = 'worktrees.spares';
  const count = config[key] || suggestSpares(config['worktrees.setup'], suggested);
  if (count === undefined) return [];
  const label = l10n.t('Keep spare worktrees ready: {0}', count);
  const description = l10n.t('set up in the background, so that missions start at once');
  return [{ label, description, key, value: String(count), isInForce: config[key] > 0 }];
}

function runItems(config: Config, suggested: Suggestions): Item[] {
  const key = 'worktrees.run';
  const value = config[key] || suggested[key];
  if (!value) return [];
  const description = l10n.t("run a mission's work when you click Run");
  return [{ label: oneLine(value), description, key, value, isInForce: config[key] !== '' }];
}

function regenerateItems(config: Config, suggested: Suggestions): Item[] {
  const key = 'merge.regenerate';
  return Object.entries({ ...suggested[key], ...config[key] }).map(([glob, value]) => ({
    label: oneLine(value),
    description: l10n.t('settle a conflict in {0}', oneLine(glob)),
    key,
    value,
    glob,
    isInForce: glob in config[key],
  }));
}

function strategyItems({ 'merge.strategy': value }: Suggestions): Item[] {
  if (!value) return [];
  const words =
    value === 'squash'
      ? { label: l10n.t('Squash each mission into one commit'), description: l10n.t('the history is linear') }
      : {
          label: l10n.t('Rebase each mission onto the base'),
          description: l10n.t('commit messages are linted'),
        };
  return [{ ...words, key: 'merge.strategy', value, isInForce: false }];
}

function ownItems(own: Partial<Config>): Item[] {
  return (['merge.strategy', 'sandbox.commands'] as const).flatMap((key) => {
    const value = own[key];
    return value
      ? { label: `${key}: ${value}`, description: l10n.t('your own setting'), key, value, isInForce: true }
      : [];
  });
}

function sandboxItem(): Item {
  return {
    label: l10n.t('Run these commands in the sandbox'),
    description: l10n.t('they cannot write outside their worktree'),
    key: 'sandbox.commands',
    value: 'auto',
    isInForce: false,
  };
}

function valueOf(key: Item['key'], ticked: readonly Item[]): unknown {
  const items = ticked.filter((item) => item.key === key);
  if (key === 'merge.strategy' || key === 'sandbox.commands') return items[0]?.value;
  if (key === 'worktrees.spares') return Number(items[0]?.value ?? 0);
  if (key === 'worktrees.run') return items[0]?.value ?? '';
  if (key === 'merge.regenerate') {
    return Object.fromEntries(items.map(({ glob = '', value }) => [glob, value]));
  }
  return items.map(({ value }) => value);
}
