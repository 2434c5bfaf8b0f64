import * as vscode from 'vscode';
import { sleep, systemClock } from '../../platform/clock';
import type { OnProgress } from '../../platform/waiting';
import type { InputOf, OperationName, OutputOf } from '../../tower/registry';
import type { CommandName, MissionCommand } from '../contributions/commands';
import type { MissionContribution } from '../contributions/contribution';
import { MISSION_COMMANDS } from '../contributions/mission-commands';
import { APPLIES } from '../missions/actions';
import type { PickedMission } from '../missions/pick';
import type { OpenRepository } from '../repositories/open-repository';
import { pickRepository } from '../repositories/pick';
import { tellWarnings } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import { type Target, targetOf } from '../ui/target';
import { offerToSave } from '../unsaved/offer-to-save';
import type { Workbench } from './workbench';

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
  const onProgress: OnProgress = (text, kind) => {
    if (typeof kind === 'object') {
      tellWarnings([translated(kind.warning)]);
      return;
    }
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
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: oneLine(title),
    cancellable: true,
  };
  return vscode.window.withProgress(options, (progress, token) => {
    (shown = progress).report({ message });
    token.onCancellationRequested(() => cancel.abort());
    return work;
  });
}

/** Registers a command that acts on one mission, and asks for it where the argument names none. */
export function missionCommand(
  { command, context, pickMission }: Workbench,
  name: MissionCommand,
  placeholder: string,
  run: (mission: PickedMission, target: Target) => unknown,
): void {
  command(`tower.${name}`, async (argument) => {
    const mission = await pickMission(argument, { placeholder, filter: APPLIES[name] });
    if (!mission) return;
    const row: MissionContribution = MISSION_COMMANDS[name];
    const edits = row.savesFirst ? await offerToSave(context, [mission.mission]) : 'unchanged';
    if (edits === 'cancelled') return;
    // Saving changes what is uncommitted. The tips stay those that the person saw.
    const now = edits === 'saved' ? await mission.repository.tower.missionDetail(mission.mission.id) : {};
    await run({ ...mission, ...now }, targetOf(argument));
  });
}

/** For a command that acts on several missions. False where the person would rather not go on. */
export async function offerToSaveIn(
  { context }: Pick<Workbench, 'context'>,
  { overview }: OpenRepository,
  missionIds: readonly string[],
): Promise<boolean> {
  const missions = overview?.missions
    .map(({ mission }) => mission)
    .filter(({ id }) => missionIds.includes(id));
  return (await offerToSave(context, missions ?? [])) !== 'cancelled';
}

/** Registers a command that acts on one repository, and asks for it where several could be meant. */
export function repositoryCommand(
  { command, repositories }: Workbench,
  name: CommandName,
  run: (repository: OpenRepository, target: Target) => unknown,
): void {
  command(`tower.${name}`, async (argument) => {
    const repository = await pickRepository(repositories, argument);
    if (repository) await run(repository, targetOf(argument));
  });
}
