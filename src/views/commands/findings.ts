import * as vscode from 'vscode';
import { clip } from '../../platform/text';
import { type Finding, FINDING_STATUSES } from '../../tower/model/records';
import { checkGlob, literalGlob } from '../../tower/rules/scope';
import { describeFinding, findingStatusName } from '../missions/wording';
import { newMission } from '../planning/missions';
import type { OpenRepository } from '../repositories/open-repository';
import { filesNamedBy } from '../review/remarks';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { withText } from '../ui/questions';
import type { Target } from '../ui/target';
import { repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';

const { l10n } = vscode;

export function registerFindings(workbench: Workbench): void {
  repositoryCommand(workbench, 'newFinding', newFinding);
  repositoryCommand(workbench, 'setFindingStatus', async (repository, target) => {
    const finding = await pickFinding(repository, target);
    if (!finding) return;
    const items = FINDING_STATUSES.filter((status) => status !== finding.status).map((status) => ({
      label: findingStatusName(status),
      status,
    }));
    const choice = await vscode.window.showQuickPick(items, {
      placeHolder: l10n.t('What is the status of {0}?', finding.id),
    });
    if (choice) await repository.run('findings', { id: finding.id, status: choice.status });
  });
  repositoryCommand(workbench, 'planFinding', async (repository, target) => {
    const finding = await pickFinding(repository, target);
    if (!finding) return;
    const files = await filesNamedBy(finding, await repository.current(), repository.checkout);
    const scope = files.map(literalGlob).filter((glob) => !checkGlob(glob));
    const id = await newMission(repository, {
      title: finding.title,
      scope,
      context: describeFinding(finding).join('\n\n'),
    });
    if (id) await repository.run('findings', { id: finding.id, plannedAs: id });
  });
}

async function newFinding(repository: OpenRepository): Promise<void> {
  const types = [
    { type: 'bug', label: l10n.t('Bug') },
    { type: 'improve', label: l10n.t('Improvement') },
    { type: 'vuln', label: l10n.t('Vulnerability') },
    { type: 'idea', label: l10n.t('Idea') },
  ] as const;
  const choice = await vscode.window.showQuickPick(types, {
    placeHolder: l10n.t('What kind of finding is it?'),
  });
  if (!choice) return;
  await withText(['finding', repository.checkout], l10n.t('What did you notice?'), {}, async (summary) => {
    await repository.run('finding', { type: choice.type, title: clip(summary.trim(), 200), summary });
    await execute('tower.findings.focus');
  });
}

async function pickFinding(repository: OpenRepository, { findingId }: Target): Promise<Finding | undefined> {
  const { findings } = await repository.current();
  if (findings.length === 0) tell('info', l10n.t('There are no findings yet.'));
  if (findings.length === 0 || findingId) return findings.find(({ id }) => id === findingId);
  const items = findings.toReversed().map((finding) => ({
    label: `${finding.id} ${oneLine(finding.title)}`,
    description: findingStatusName(finding.status),
    finding,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: l10n.t('Which finding?') }))?.finding;
}
