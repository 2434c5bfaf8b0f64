import type { Log } from '../../platform/events';
import { firstFew } from '../../platform/phrase';
import type { BlockerView } from '../../tower/queries/results';
import type { CommandName } from '../contributions/commands';
import { causeFirst } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { blockerTitle, commandsForBlocker, describeBlockers } from '../missions/remedies';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { clip, oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';

function describeBlocker({ code, detail, files }: BlockerView): string {
  const title = blockerTitle(code);
  return files?.length
    ? `${title}: ${translated(firstFew(files, 3))}`
    : `${title}: ${oneLine(clip(detail.split('\n')[0] ?? '', 200)).replace(/[.:]$/, '')}`;
}

/** Says why Tower refused, with the remedies as buttons. The log gets every word. */
export function showRefusal(
  log: Log,
  { repository, target, tips }: Pick<PickedMission, 'repository' | 'target' | 'tips'>,
  given: BlockerView[],
  firstCommands: CommandName[] = [],
): void {
  const blockers = causeFirst(given);
  const id = target.missionId ?? '';
  log(`${id}: ${describeBlockers(blockers)}`);
  if (blockers.every(({ code }) => code === 'cancelled')) return;
  const summary = repository.overview?.missions.find(({ mission }) => mission.id === id);
  const commands = new Set([
    ...firstCommands,
    ...blockers.flatMap((blocker) => commandsForBlocker(blocker, summary)),
  ]);
  tell('warning', `${id} · ${blockers.map(describeBlocker).join(' · ')}`, [...commands].slice(0, 3), {
    ...target,
    tips,
  });
  void execute('tower.showMission', target);
}
