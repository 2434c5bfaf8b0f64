import type { Log } from '../../platform/events';
import { type Blocker, describeBlockers, some } from '../../tower/model/blockers';
import type { PickedMission } from '../missions/pick';
import { remedyFor } from '../missions/remedies';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { clip, oneLine } from '../ui/plain-text';

function describeBlocker({ code, detail, files }: Blocker): string {
  const { title } = remedyFor(code);
  return files?.length
    ? `${title}: ${some(files, 3)}`
    : `${title}: ${oneLine(clip(detail.split('\n')[0] ?? '', 200)).replace(/[.:]$/, '')}`;
}

/** Says why Tower refused, with the remedies as buttons. The log gets every word. */
export function showRefusal(
  log: Log,
  { repository, target }: Pick<PickedMission, 'repository' | 'target'>,
  blockers: Blocker[],
): void {
  const id = target.missionId ?? '';
  log(`${id}: ${describeBlockers(blockers)}`);
  if (blockers.every(({ code }) => code === 'cancelled')) return;
  const summary = repository.overview?.missions.find(({ mission }) => mission.id === id);
  const commands = new Set(blockers.flatMap(({ code }) => remedyFor(code, summary).commands));
  tell('warning', `${id} · ${blockers.map(describeBlocker).join(' · ')}`, [...commands].slice(0, 3), target);
  void execute('tower.showMission', target);
}
