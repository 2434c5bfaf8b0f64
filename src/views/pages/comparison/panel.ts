import { l10n } from 'vscode';
import type { MissionSummary } from '../../../tower/queries/overview';
import type { AgentView } from '../../../tower/queries/results';
import { isOpen } from '../../../tower/rules/lifecycle';
import type { PickedMission } from '../../missions/pick';
import type { OpenRepository } from '../../repositories/open-repository';
import { showDifference } from '../../review/show-difference';
import { targetOf } from '../../ui/target';
import { missionCommand } from '../../workbench/perform';
import type { Workbench } from '../../workbench/workbench';
import { runFromPage, TowerPanel } from '../tower-panel';
import { columnOf } from './column';
import type { ComparisonApi, ComparisonPage } from './wire';

export function registerComparison(workbench: Workbench): void {
  let offered: string[] = [];
  const panel: TowerPanel<ComparisonApi> = new TowerPanel<ComparisonApi>(workbench, 'comparison', {
    async comparison() {
      const page = await describe(panel);
      offered = ['openMission', ...page.columns.flatMap(({ actions }) => actions.map(({ name }) => name))];
      return page;
    },
    run: (params) => runFromPage(params, offered),
    async diff(params) {
      const target = targetOf(params);
      const [from = '', to = ''] = target.toCompare ?? [];
      await showDifference(await panel.repositoryOf(target), from, to);
    },
  });
  missionCommand(workbench, 'compare', l10n.t('Compare which mission?'), async (picked) => {
    const { id, siblings } = picked.mission;
    if (siblings) {
      panel.show(picked.target, l10n.t('Attempts at {0}', inOrder([id, ...siblings])[0] ?? id));
      return;
    }
    const other = await pickOther(workbench, picked);
    if (other) panel.show({ ...picked.target, toCompare: [id, other] }, `${id} ↔ ${other}`);
  });
}

async function pickOther(
  { pickMission }: Workbench,
  { mission, target }: PickedMission,
): Promise<string | undefined> {
  const other = await pickMission(
    { checkout: target.checkout },
    {
      placeholder: l10n.t('Compare {0} with which mission?', mission.id),
      filter: ({ mission: { id, status } }) => id !== mission.id && status !== 'planned',
    },
  );
  return other?.mission.id;
}

async function describe(panel: TowerPanel<ComparisonApi>): Promise<ComparisonPage> {
  const { target } = panel;
  const { missionId = '', toCompare } = target;
  const repository = await panel.repositoryOf(target);
  const [related, config] = await Promise.all([
    withRelatives(repository, toCompare ?? [missionId]),
    repository.tower.config(),
  ]);
  // An attempt that Undo brings back takes the place of the old one.
  const attempts = inOrder([...related.keys()]).filter((id) => !related.get(id)?.mission.undoneBy);
  const summaries = (toCompare ?? attempts).flatMap((id) => related.get(id) ?? []);
  // Work that was brought back has cost what it cost before.
  const everyAgentOf = (summary?: MissionSummary): AgentView[] =>
    summary ? [...everyAgentOf(related.get(summary.mission.undoes ?? '')), ...summary.agents] : [];
  const columns = summaries.map((summary) =>
    columnOf({ ...summary, agents: everyAgentOf(summary) }, config, repository.checkout),
  );
  const titles = [...new Set(columns.map(({ title }) => title))];
  return { target, title: titles.length === 1 ? titles[0] : undefined, note: noteOn(summaries), columns };
}

function noteOn(summaries: readonly MissionSummary[]): string {
  const missions = summaries.map(({ mission }) => mission);
  const waiting = missions.find((mission) => isOpen(mission) && mission.siblings);
  const landed = missions.find(({ id, status }) => status === 'merged' && waiting?.siblings?.includes(id));
  if (waiting && landed) {
    return l10n.t('{0} has landed already. If {1} is to replace it, undo {0} first.', landed.id, waiting.id);
  }
  return waiting?.chosen === false
    ? l10n.t(
        'None of these lands until you choose it. The others are then abandoned, and Undo brings them back.',
      )
    : '';
}

/** These missions, the other attempts at their work, and the missions whose work they bring back. */
async function withRelatives(
  repository: OpenRepository,
  first: readonly string[],
): Promise<Map<string, MissionSummary>> {
  const found = new Map<string, MissionSummary>();
  const ids = new Set(first);
  for (const id of ids) {
    const summary = await summaryOf(repository, id);
    const { siblings = [], undoes = id } = summary.mission;
    found.set(id, summary);
    for (const relative of [...siblings, undoes]) ids.add(relative);
  }
  return found;
}

/** The overview has all that is needed of an open mission, but lists a closed one without its files. */
async function summaryOf({ overview, tower }: OpenRepository, id: string): Promise<MissionSummary> {
  return (
    overview?.missions.find(({ mission }) => mission.id === id && isOpen(mission)) ?? tower.missionDetail(id)
  );
}

function inOrder(ids: readonly string[]): string[] {
  return ids.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}
