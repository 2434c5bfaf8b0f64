import { delimiter, dirname } from 'node:path';
import * as vscode from 'vscode';
import { commandConfiguration, dshConfiguration, httpConfiguration } from '../../agents/mcp-configurations';
import { type Access, findHost } from '../../bridge/client';
import { placeOf } from '../../tower/checks/run-command';
import { noHost } from '../../tower/crew/hosting';
import { missionEnvironment } from '../../tower/worktrees/location';
import type { PickedMission } from '../missions/pick';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { writeLauncher } from './tower-launcher';

export async function copyMcpConfiguration(
  context: vscode.ExtensionContext,
  { tower, checkout }: OpenRepository,
): Promise<void> {
  const bridge = async (): Promise<Access> =>
    (await findHost(tower.repository.stateDir)) ?? Promise.reject(noHost());
  const forms = [
    {
      label: vscode.l10n.t('Command'),
      detail: vscode.l10n.t(
        'mcpServers JSON that runs "tower mcp". It holds no token and outlasts restarts.',
      ),
      holdsToken: false,
      text: async () => commandConfiguration(await writeLauncher(context), checkout),
    },
    {
      label: 'HTTP',
      detail: vscode.l10n.t("mcpServers JSON with the bridge's address and token"),
      holdsToken: true,
      text: async () => httpConfiguration(await bridge()),
    },
    {
      label: 'DSH',
      detail: vscode.l10n.t("A row for DSH's cordis.patch.yml, with the address and token"),
      holdsToken: true,
      text: async () => dshConfiguration(await bridge()),
    },
  ];
  const form = await vscode.window.showQuickPick(forms, {
    placeHolder: vscode.l10n.t('How does your client connect?'),
  });
  if (!form) return;
  await vscode.env.clipboard.writeText(await form.text());
  tell(
    'info',
    form.holdsToken
      ? vscode.l10n.t("Copied. It holds the tower's token, so keep it out of the repository.")
      : vscode.l10n.t("Copied. Paste it into your client's MCP configuration."),
  );
}

export async function openTerminal(
  context: vscode.ExtensionContext,
  { mission, repository }: PickedMission,
): Promise<void> {
  const { id, title } = mission;
  const worktree = await placeOf(mission);
  const PATH = [dirname(await writeLauncher(context)), process.env.PATH].join(delimiter);
  vscode.window
    .createTerminal({
      name: oneLine(`${id} ${title}`),
      cwd: worktree.path,
      env: { ...missionEnvironment(id, worktree), TOWER_CHECKOUT: repository.checkout, PATH },
      iconPath: new vscode.ThemeIcon('git-branch'),
    })
    .show();
}
