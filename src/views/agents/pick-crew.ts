import { l10n } from 'vscode';
import type { AgentId } from '../../agents/runtime';
import { commandWords } from '../../platform/command-line';
import { chooseAgent } from '../../tower/crew/choice';
import type { PickedMission } from '../missions/pick';
import { missionLabel } from '../missions/wording';
import { oneLine } from '../ui/plain-text';
import type { Workbench } from '../workbench/workbench';
import { byHand, pickAgent } from './agent-picker';

/** Asks who takes on a job in this mission: a preset, the configured command, or the person. */
export async function pickCrew(
  workbench: Workbench,
  { repository, mission }: PickedMission,
  placeholder: string,
): Promise<AgentId | 'custom' | 'manual' | undefined> {
  const config = await repository.tower.config();
  const words = commandWords(config['agents.acp.command']);
  const isCustom = words !== undefined && !chooseAgent(config, 'worker', { agent: 'custom' }).agent;
  const custom = {
    id: 'custom',
    label: l10n.t('Custom Command'),
    description: oneLine(words?.join(' ') ?? ''),
  } as const;
  return pickAgent<'custom' | 'manual'>(workbench, {
    title: oneLine(missionLabel(mission)),
    placeholder,
    config,
    after: [...(isCustom ? [custom] : []), byHand()],
  });
}
