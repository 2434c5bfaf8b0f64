import * as vscode from 'vscode';
import { clip } from '../../platform/text';
import type { SpendingView } from '../../tower/queries/results';
import { amountSpent, whoSpent } from '../missions/spending';
import type { OpenRepository } from '../repositories/open-repository';
import { execute } from '../ui/commands';
import { tell, tellWarnings } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import type { Target } from '../ui/target';

const { l10n } = vscode;

type Item = vscode.QuickPickItem & { opens?: Target };

const INDENT = '$(blank) ';

/** Lists the days and the missions. Choosing a mission or one of its agents opens its page. */
export async function showSpending(repository: OpenRepository): Promise<void> {
  const { days, missions, warnings = [] } = await repository.run('spending', { limit: 50 });
  tellWarnings(warnings);
  if (days.length + missions.length === 0) {
    tell('info', l10n.t('Nothing has been spent.'));
    return;
  }

  const item = (label: string, spending: SpendingView, opens?: Target): Item => ({
    label,
    description: amountSpent(spending),
    opens,
  });
  const heading = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const items = [
    heading(l10n.t('Days, planners included')),
    ...days.flatMap(({ day, spending, parts }) => [
      item(`$(calendar) ${day}`, spending),
      ...parts.map((part) => item(INDENT + (whoSpent(part) || 'ACP'), part)),
    ]),
    heading(l10n.t('Missions')),
    ...missions.flatMap(({ id, title, spending, agents }) => {
      const target = { checkout: repository.checkout, missionId: id };
      return [
        item(`$(target) ${id} ${oneLine(clip(title, 30))}`, spending, target),
        ...agents.map(({ name, spending: own }) =>
          item(INDENT + [name, whoSpent(own)].filter(Boolean).join(' · '), own, { ...target, agent: name }),
        ),
      ];
    }),
  ];
  const chosen = await vscode.window.showQuickPick(items, {
    placeHolder: l10n.t('What the agents have spent'),
  });
  if (chosen?.opens) await execute('tower.openMission', chosen.opens);
}
