import * as vscode from 'vscode';
import type { RefusalView } from '../../tower/calls/output';
import type { OutputOf } from '../../tower/registry';
import { isOpen } from '../../tower/rules/lifecycle';
import { statusName } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { perform } from '../workbench/perform';
import type { Documents } from './documents';

const { l10n } = vscode;

type Plan = Exclude<OutputOf<'import'>, RefusalView>;

/** Shows what an import would do, and asks. A dialog would keep the plan from being scrolled, so a quick pick asks. */
export async function importFromDshTower(repository: OpenRepository, documents: Documents): Promise<void> {
  const plan = await run(repository, false);
  if (!plan) return;
  await documents.show('import', describePlan(plan));
  const choice = await vscode.window.showQuickPick(
    [{ label: l10n.t('Import'), description: l10n.t('The originals are kept, and no agent is started.') }],
    { placeHolder: l10n.t('Import from dsh-tower, as the plan says?'), ignoreFocusOut: true },
  );
  if (!choice || !(await run(repository, true))) return;
  tell('info', l10n.t('Imported. Turn the dsh-tower plugin off, since it cannot read these files now.'));
  await execute('tower.missions.focus');
}

/** Undefined, after saying why, if it is refused or has nothing to do. */
async function run(repository: OpenRepository, yes: boolean): Promise<Plan | undefined> {
  const title = yes ? l10n.t('Importing') : l10n.t("Reading dsh-tower's files");
  const result = await perform(repository, title, 'import', { yes });
  if (!result.ok) {
    const reasons = result.blockers.map(({ detail, remedy }) => `${detail} ${remedy}`);
    tell('warning', reasons.join(' '), ['import'], { checkout: repository.checkout });
  } else if (result.outcome === 'nothing-to-import') {
    tell('info', l10n.t('There is nothing of dsh-tower to import.'));
  } else return result;
  return undefined;
}

function describePlan({ base, missions, counts, settings, leftBehind, originals }: Plan): string {
  const tally = l10n.t(
    'Missions: {0}. Reviews: {1}. Findings: {2}. Unread messages: {3}.',
    counts.missions,
    counts.reviews,
    counts.findings,
    counts.messages,
  );
  const sections: [heading: string, lines: string[]][] = [
    [l10n.t('From dsh-tower, on {0}', base ?? ''), base === null ? [] : [tally]],
    [
      l10n.t('Open missions'),
      missions.filter(isOpen).map(({ id, title, status }) => `${id} ${title} (${statusName(status)})`),
    ],
    [l10n.t('Settings'), Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)],
    [l10n.t('Not carried over'), leftBehind.map((line) => `- ${line}`)],
    [l10n.t('The originals are kept in'), [originals]],
  ];
  return sections
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => [heading, ...lines.map((line) => `  ${line}`)].join('\n'))
    .join('\n\n');
}
