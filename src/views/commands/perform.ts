import * as vscode from 'vscode';
import { sleep, systemClock } from '../../platform/clock';
import type { Log } from '../../platform/events';
import { type Blocker, describeBlockers, some } from '../../tower/blockers';
import type { InputOf, OperationName, OutputOf } from '../../tower/registry';
import { type Action, APPLIES } from '../missions/actions';
import type { PickedMission } from '../missions/pick';
import { remedyFor } from '../missions/remedies';
import { tell } from '../offers';
import { clip, oneLine } from '../plain-text';
import type { OpenRepository } from '../repositories/open-repository';
import { pickRepository } from '../repositories/pick';
import { type Target, targetOf } from '../target';
import type { Workbench } from '../workbench';

/** Work that ends sooner shows only the tree's own progress bar. */
const QUIET_MS = 700;

/** Runs an operation. If it lasts, a notification shows its progress and can cancel it. */
export async function perform<Name extends OperationName>(
  repository: OpenRepository,
  title: string,
  name: Name,
  args: InputOf<Name>,
): Promise<OutputOf<Name>> {
  const cancel = new AbortController();
  let message = '';
  let shown: vscode.Progress<{ message: string }> | undefined;
  const onProgress = (text: string): void => {
    message = oneLine(text);
    shown?.report({ message });
  };
  const work = repository.run(name, args, { signal: cancel.signal, onProgress });
  const ended = Promise.allSettled([work]);
  // The tree's bar also replaces the badge, which must stay in sight during long work.
  const inTree = { location: { viewId: 'tower.missions' } };
  const isOver = await vscode.window.withProgress(inTree, () =>
    Promise.race([ended, sleep(systemClock, QUIET_MS)]),
  );
  if (isOver) return work;
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    (shown = progress).report({ message });
    token.onCancellationRequested(() => cancel.abort());
    return work;
  });
}

/** Registers a command that acts on one mission, and asks for it where the argument names none. */
export function missionCommand(
  { command, pickMission }: Workbench,
  action: Action,
  placeholder: string,
  run: (mission: PickedMission, target: Target) => unknown,
): void {
  command(`tower.${action}`, async (argument) => {
    const mission = await pickMission(argument, { placeholder, filter: APPLIES[action] });
    if (mission) await run(mission, targetOf(argument));
  });
}

/** Registers a command that acts on one repository, and asks for it where several could be meant. */
export function repositoryCommand(
  { command, repositories }: Workbench,
  name: string,
  run: (repository: OpenRepository, target: Target) => unknown,
): void {
  command(`tower.${name}`, async (argument) => {
    const repository = await pickRepository(repositories, argument);
    if (repository) await run(repository, targetOf(argument));
  });
}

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
  const offers = new Set(blockers.flatMap(({ code }) => remedyFor(code, summary).offers));
  tell('warning', `${id} · ${blockers.map(describeBlocker).join(' · ')}`, [...offers].slice(0, 3), target);
  void vscode.commands.executeCommand('tower.showMission', target);
}
