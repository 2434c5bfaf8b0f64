import type { Log } from '../../platform/events';
import { firstFew } from '../../platform/phrase';
import { clip } from '../../platform/text';
import { BLOCKERS } from '../../tower/gates/table/index';
import type { BlockerView } from '../../tower/queries/results';
import type { CommandName } from '../contributions/commands';
import { causeFirst } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { commandsForBlocker, describeBlockers, refusalTitle, remedyInWords } from '../missions/remedies';
import type { OpenRepository } from '../repositories/open-repository';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';

function describeBlocker(blocker: BlockerView, { checkout, name }: OpenRepository): string {
  const { detail, files } = blocker;
  const title = refusalTitle(blocker);
  if (files?.length) return `${title}: ${translated(firstFew(files, 3))}`;
  // The checkout's whole path would fill the notification.
  const line = (detail.split('\n')[0] ?? '').replaceAll(`${checkout} `, () => `${name} `);
  return `${title}: ${oneLine(clip(line, 200)).replace(/[.:]$/, '')}`;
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
  const commandsFor = (blocker: BlockerView): CommandName[] => commandsForBlocker(blocker, summary);
  // A button that lands also rebases and checks, so those need neither words nor buttons of their own.
  const offersLanding = blockers.flatMap(commandsFor).includes('landFromHere');
  const shown = blockers.filter(({ code }) => !offersLanding || BLOCKERS[code].landing !== 'fixes');
  const commands = [...new Set([...firstCommands, ...shown.flatMap(commandsFor)])];
  const text = [id, ...shown.map((blocker) => describeBlocker(blocker, repository))].join(' · ');
  const next = [...new Set(shown.flatMap((blocker) => remedyInWords(blocker) ?? []))];
  tell('warning', [text, ...next].join('. '), commands.slice(0, offersLanding ? 2 : 3), { ...target, tips });
  void execute('tower.showMission', target);
}
