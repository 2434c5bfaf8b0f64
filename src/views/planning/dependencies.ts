import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import * as z from 'zod';
import { isOpen } from '../../tower/rules/lifecycle';
import type { PickedMission } from '../missions/pick';
import { missionLabel, statusName } from '../missions/wording';
import { tell } from '../ui/notifications';
import { type Topic, unfinished } from '../ui/unfinished';
import { edit } from './missions';

const { l10n } = vscode;

interface Item extends vscode.QuickPickItem {
  id: string;
}

/**
 * Lists the missions that this one could wait for. An abandoned dependency is unticked, so that Enter drops it.
 * A merged one is not awaited, so it is left out of the list and stays on record.
 */
export async function editDependencies(picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const others = (await repository.current()).missions
    .map((summary) => summary.mission)
    .filter((other) => other.id !== mission.id && !mission.siblings?.includes(other.id))
    .filter((other) => isOpen(other) || mission.deps.includes(other.id));
  // The overview leaves out missions that closed long ago.
  const older = mission.deps.filter((id) => !others.some((other) => other.id === id));
  for (const id of older) others.push((await repository.tower.missionDetail(id)).mission);
  const merged = others.filter(({ status }) => status === 'merged').map(({ id }) => id);
  const items = others
    .filter(({ id }) => !merged.includes(id))
    .map((other) => ({
      id: other.id,
      label: missionLabel(other),
      description:
        isOpen(other) && mission.orderDeps.includes(other.id)
          ? l10n.t('its scope overlaps')
          : statusName(other.status),
      picked: mission.deps.includes(other.id) && isOpen(other),
    }));
  if (items.length === 0) {
    tell('info', l10n.t('There is no other open mission for {0} to wait for.', mission.id));
    return;
  }
  const topic = ['deps', repository.checkout, mission.id];
  const ticked = await tickMissions(topic, missionLabel(mission), items);
  if (!ticked) return;
  const deps = [...merged, ...ticked];
  if (!areSame(deps, mission.deps)) await edit(picked, { deps });
  unfinished.forget(topic);
}

function areSame(some: readonly string[], others: readonly string[]): boolean {
  return isDeepStrictEqual(new Set(some), new Set(others));
}

/** Resolves to the ticked ids. Until the topic is forgotten, the list opens as the person left it. */
function tickMissions(parent: Topic, title: string, items: Item[]): Promise<string[] | undefined> {
  const present = items.filter(({ picked }) => picked).map(({ id }) => id);
  // Changes to one set of dependencies say nothing about another.
  const topic = [...parent, present.join()];
  const start = unfinished.get(topic, z.array(z.string())) ?? present;
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = areSame(start, present) ? title : l10n.t('{0} (with your unsaved ticks)', title);
  picker.placeholder = l10n.t('Which missions must merge first?');
  picker.canSelectMany = picker.ignoreFocusOut = true;
  picker.items = items.map((item) => ({ ...item, picked: start.includes(item.id) }));
  picker.selectedItems = picker.items.filter(({ picked }) => picked);
  const ticked = (): string[] => picker.selectedItems.map(({ id }) => id);
  return new Promise<string[] | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(ticked()));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => {
    unfinished.keep(topic, ticked());
    picker.dispose();
  });
}
