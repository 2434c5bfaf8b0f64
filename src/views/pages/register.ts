import { l10n } from 'vscode';
import { toCodedError } from '../../platform/errors';
import { oneLine } from '../ui/plain-text';
import { missionCommand, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { registerComparison } from './comparison/panel';
import { missionCard } from './mission-card';
import { MissionPanel } from './mission-panel';
import { runFromPage, TowerPanel } from './tower-panel';
import type { Board, BoardApi } from './wire';

export function registerPages(workbench: Workbench): void {
  const missionPanel = new MissionPanel(workbench);
  missionCommand(workbench, 'openMission', l10n.t('Open which mission?'), (mission, { agent }) =>
    missionPanel.show(mission, agent),
  );

  registerComparison(workbench);

  const boardPanel: TowerPanel<BoardApi> = new TowerPanel<BoardApi>(workbench, 'board', {
    board: () => describeBoard(boardPanel),
    run: (params) => runFromPage(params, ['openMission', 'newMission']),
  });
  repositoryCommand(workbench, 'openBoard', ({ checkout, name }) =>
    boardPanel.show({ checkout }, l10n.t('Board: {0}', oneLine(name))),
  );
}

async function describeBoard(panel: TowerPanel<BoardApi>): Promise<Board> {
  const { target } = panel;
  const { name, overview, problem } = await panel.repositoryOf(target);
  if (!overview) throw toCodedError(problem);
  const total = Object.values(overview.counts).reduce((sum, count) => sum + count, 0);
  return {
    target,
    name,
    missions: overview.missions.map(missionCard),
    older: total - overview.missions.length,
  };
}
