import { l10n } from 'vscode';
import { ImportNeeded } from '../../tower/model/dsh-tower';
import type { Overview } from '../../tower/queries/overview';
import { groupOf, isUnsettled } from '../missions/groups';
import type { OpenRepository } from '../repositories/open-repository';
import { waysOutOf } from '../ui/errors';
import { oneLine } from '../ui/plain-text';
import { targetOf } from '../ui/target';
import type { Workbench } from '../workbench/workbench';
import { commandRows } from './command-rows';
import { missionRows } from './mission-rows';
import { agentRows, findingRows, inboxRows } from './record-rows';
import { driftRows } from './remote-rows';
import { ERROR, type Row } from './row';
import type { Trees } from './row-tree';
import { createStatusItem, describeTally, drawStatus, type Tally } from './status-bar';

type RowsOf = (overview: Overview, checkout: string) => Row[];

/** The four trees, the badge and the status bar item. All are drawn from the overviews, and start no git. */
export function registerTrees({ context, repositories, command }: Workbench, trees: Trees): void {
  const { missions, agents, inbox, findings } = trees;
  const status = createStatusItem();

  function draw(): void {
    const { all } = repositories;
    const overviews = all.flatMap(({ overview }) => overview ?? []);
    const from = (rowsOf: RowsOf) => (repository: OpenRepository) =>
      repository.overview ? rowsOf(repository.overview, repository.checkout) : [];
    const recordRows = (rowsOf: RowsOf): Row[] =>
      byRepository(all, (repository) => (repository.problem ? [unknownRow()] : from(rowsOf)(repository)));
    missions.show(
      byRepository(all, (repository) => [
        ...problemRows(repository),
        ...from(driftRows)(repository),
        ...from(missionRows)(repository),
      ]),
    );
    agents.show(recordRows(agentRows));
    inbox.show(recordRows(inboxRows));
    findings.show(recordRows(findingRows));

    const base = all.length === 1 ? overviews[0]?.base : undefined;
    missions.view.description = base ? oneLine(base) : undefined;
    // A collapsed view shows its title and hides its description.
    inbox.view.title = counted(
      l10n.t('Inbox'),
      overviews.flatMap((overview) => overview.inbox),
    );
    findings.view.title = counted(
      l10n.t('Findings'),
      overviews.flatMap((overview) => overview.findings.filter(isUnsettled)),
    );

    const groups = overviews.flatMap((overview) => overview.missions.map(groupOf));
    groups.push(...all.flatMap(({ problem }) => (problem ? (['needs-you'] as const) : [])));
    const tally: Tally = (wanted) => groups.filter((group) => group === wanted).length;
    missions.view.badge = { value: tally('needs-you') + tally('ready'), tooltip: describeTally(tally) };
    drawStatus(status, tally);
  }

  draw();
  context.subscriptions.push(status, repositories.onDidChange(draw));
  command('tower.showMission', (argument) => {
    const { checkout, missionId } = targetOf(argument);
    return missions.reveal((row) => row.checkout === checkout && row.missionId === missionId);
  });
}

/** An empty view would say that there is nothing, which nobody knows of a repository that cannot be read. */
function unknownRow(): Row {
  return { key: 'unknown', label: l10n.t('Unknown for now. Missions says why.'), icon: 'question' };
}

function counted(title: string, items: readonly unknown[]): string {
  return items.length > 0 ? `${title} (${items.length})` : title;
}

/** With several repositories, each that has rows gets a node of its own. */
function byRepository(all: readonly OpenRepository[], rowsOf: (repository: OpenRepository) => Row[]): Row[] {
  if (all.length === 1) return all.flatMap(rowsOf);
  return all.flatMap((repository) => {
    const { checkout, name, overview } = repository;
    const children = rowsOf(repository);
    const description = oneLine(overview?.base ?? '');
    return children.length > 0
      ? {
          checkout,
          key: checkout,
          label: oneLine(name),
          description,
          tooltip: [checkout],
          icon: 'repo',
          isExpanded: true,
          children,
        }
      : [];
  });
}

function problemRows({ problem, checkout }: OpenRepository): Row[] {
  if (!problem) return [];
  if (problem instanceof ImportNeeded) {
    const label = l10n.t('This repository has used dsh-tower');
    const children = commandRows(waysOutOf(problem), { checkout });
    return [{ key: 'import', label, tooltip: [problem.message], icon: 'info', isExpanded: true, children }];
  }
  const label =
    problem.code === 'config-invalid'
      ? l10n.t('The configuration has a mistake')
      : l10n.t('Tower cannot read its missions');
  const reason = {
    key: 'reason',
    label: oneLine(problem.message.replaceAll(checkout, '.')),
    tooltip: [problem.message],
    icon: 'quote',
  };
  const commands = waysOutOf(problem);
  const children = [reason, ...commandRows(commands.length > 0 ? commands : ['doctor'], { checkout })];
  return [
    {
      key: 'problem',
      label,
      tooltip: [problem.message],
      icon: 'error',
      color: ERROR,
      isExpanded: true,
      children,
    },
  ];
}
