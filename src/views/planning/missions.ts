import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../../platform/files';
import { LIMITS } from '../../platform/limits';
import { listFirstFew } from '../../platform/phrase';
import type { InputOf, OutputOf } from '../../tower/registry';
import { literalGlob, widenedScope } from '../../tower/rules/scope';
import type { PickedMission } from '../missions/pick';
import { missionLabel } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { pickRepository } from '../repositories/pick';
import { execute } from '../ui/commands';
import { tell, tellWarnings } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { askAndKeep, withText } from '../ui/questions';
import type { Target } from '../ui/target';
import { type Topic, unfinished } from '../ui/unfinished';
import { missionCommand, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { pickScope } from './scope-picker';

const { l10n } = vscode;

export function registerMissionEditing(workbench: Workbench): void {
  repositoryCommand(workbench, 'newMission', (repository) => newMission(repository));
  workbench.command('tower.newMissionHere', (clicked, selected) =>
    newMissionHere(workbench, Array.isArray(selected) ? selected : [clicked]),
  );

  missionCommand(workbench, 'addTask', l10n.t('Add a task to which mission?'), (mission) =>
    addText(mission, 'taskAdd', l10n.t('What is the task?')),
  );
  missionCommand(workbench, 'finishTask', l10n.t('In which mission is the task?'), (mission, target) =>
    closeTask(mission, target, 'taskDone'),
  );
  missionCommand(workbench, 'dropTask', l10n.t('In which mission is the task?'), (mission, target) =>
    closeTask(mission, target, 'taskDrop'),
  );
  missionCommand(workbench, 'addNote', l10n.t('Add a note to which mission?'), (mission) =>
    addText(mission, 'note', l10n.t('What is the note?')),
  );

  const whichScope = l10n.t('Change the scope of which mission?');
  missionCommand(workbench, 'editScope', whichScope, (mission) => editScope(mission, mission.mission.scope));
  missionCommand(workbench, 'widenScope', whichScope, widenScope);
  missionCommand(workbench, 'grantScope', whichScope, grantScope);
  missionCommand(workbench, 'declineScope', whichScope, (mission) => edit(mission, { grantScope: false }));
}

export async function edit(
  { repository, mission }: PickedMission,
  change: Omit<InputOf<'mission'>, 'missionId'>,
): Promise<void> {
  await repository.run('mission', { missionId: mission.id, ...change });
}

async function grantScope(picked: PickedMission, { scopeRequest: shown }: Target): Promise<void> {
  const { id, scopeRequest } = picked.mission;
  if (!shown || !scopeRequest || scopeRequest.every((glob) => shown.includes(glob))) {
    await edit(picked, { grantScope: true });
    return;
  }
  const text = l10n.t(
    'Nothing was granted, because {0} now asks for something else: {1}.',
    id,
    listFirstFew(scopeRequest),
  );
  tell('warning', text, ['grantScope', 'declineScope'], { ...picked.target, scopeRequest });
}

function addText(picked: PickedMission, field: 'taskAdd' | 'note', prompt: string): Promise<void> {
  const { repository, mission } = picked;
  return withText(
    [field, repository.checkout, mission.id],
    prompt,
    { title: missionLabel(mission) },
    (text) => edit(picked, { [field]: text }),
  );
}

interface Outline {
  title?: string;
  scope?: string[];
  context?: string;
}

/** Resolves to the new mission's id, unless the person backs out. Then each step starts from its last answer. */
export async function newMission(
  repository: OpenRepository,
  outline: Outline = {},
): Promise<string | undefined> {
  const files = await trackedFiles(repository);
  const step = (number: number): string => l10n.t('New Mission ({0}/{1})', number, outline.context ? 2 : 3);
  // A suggested title, such as a finding's, makes it another mission. Another selection of files does not.
  const topic = ['newMission', repository.checkout, outline.title ?? ''];
  const title = await askTitle([...topic, 'title'], step(1), outline.title);
  if (!title) return undefined;
  const scope = await pickScope({
    topic: [...topic, 'scope'],
    title: step(2),
    files,
    scope: outline.scope ?? [],
    allowSurvey: true,
  });
  if (!scope) return undefined;
  const prompt = l10n.t('Anything else that the worker should know? This may stay empty.');
  const context =
    outline.context ??
    (await askAndKeep([...topic, 'context'], prompt, { title: step(3), validateInput: () => undefined }));
  if (context === undefined) return undefined;

  const kind = scope.length > 0 ? 'build' : 'survey';
  const planned = await repository.run('plan', { missions: [{ title, scope, kind, context }] });
  unfinished.forget(topic);
  return showPlanned(repository, planned);
}

export function askTitle(topic: Topic, heading: string, value?: string): Promise<string | undefined> {
  return askAndKeep(topic, l10n.t('What should be different afterwards?'), {
    title: heading,
    value,
    placeHolder: l10n.t('For example: Retry uploads that time out'),
    validateInput: (text) =>
      text.trim() && Array.from(text).length <= LIMITS.lineChars
        ? undefined
        : l10n.t('Give a title of up to {0} characters. Details come later.', LIMITS.lineChars),
  });
}

/** Shows a new mission in the tree, with the plan's warnings. Resolves to its id. */
export async function showPlanned(
  { checkout }: OpenRepository,
  { missions, warnings }: OutputOf<'plan'>,
): Promise<string | undefined> {
  const target = { checkout, missionId: missions[0]?.id };
  tellWarnings(warnings, ['changeBase', 'editDependencies'], target);
  await execute('tower.showMission', target);
  return target.missionId;
}

/** From the palette there is no selection, so the open file stands in for one. */
async function newMissionHere({ repositories }: Workbench, selection: unknown[]): Promise<void> {
  const chosen = selection.filter((item) => item instanceof vscode.Uri);
  const active = vscode.window.activeTextEditor?.document.uri;
  const uris = chosen.length > 0 ? chosen : active?.scheme === 'file' ? [active] : [];
  // A link in the repository is itself the file that is meant, so only its folder is resolved.
  const paths = await Promise.all(
    uris.map(async ({ fsPath }) => join(await realpath(dirname(fsPath)), basename(fsPath))),
  );
  const [innermost] = (await repositories.settled())
    .filter(({ checkout }) => paths[0] && isWithin(checkout, paths[0]))
    .sort((a, b) => b.checkout.length - a.checkout.length);
  const repository = innermost ?? (await pickRepository(repositories));
  if (!repository) return;
  const inside = paths.filter((path) => isWithin(repository.checkout, path));
  await newMission(repository, {
    scope: inside.map((path) => literalGlob(relative(repository.checkout, path) || '.')),
  });
}

async function trackedFiles(repository: OpenRepository, ownBase?: string): Promise<readonly string[]> {
  const { history } = repository.tower;
  const base = ownBase ?? (await repository.current()).base ?? (await repository.run('init', {})).base;
  return history.files((await history.baseTip(base)).tree);
}

async function closeTask(
  mission: PickedMission,
  target: Target,
  how: 'taskDone' | 'taskDrop',
): Promise<void> {
  const open = mission.mission.tasks.flatMap(({ text, status }, index) =>
    status === 'open' ? { label: oneLine(text), task: index + 1 } : [],
  );
  const task =
    target.task ?? (await vscode.window.showQuickPick(open, { placeHolder: l10n.t('Which task?') }))?.task;
  if (task) await edit(mission, { [how]: task });
}

async function editScope(mission: PickedMission, start: readonly string[]): Promise<void> {
  const files = new Set([
    ...(await trackedFiles(mission.repository, mission.mission.base)),
    ...mission.files.flatMap(({ path, from }) => (from ? [from, path] : [path])),
  ]);
  const topic = ['scope', mission.repository.checkout, mission.mission.id];
  const scope = await pickScope({
    topic,
    title: missionLabel(mission.mission),
    files: [...files],
    scope: start,
  });
  if (!scope) return;
  await edit(mission, { scope });
  unfinished.forget(topic);
}

async function widenScope(mission: PickedMission, { files }: Target): Promise<void> {
  const strays = files ?? mission.blockers.find(({ code }) => code === 'out-of-scope')?.files ?? [];
  const scope = widenedScope(mission.mission.scope, strays);
  // Otherwise only a person can say what is meant.
  if (scope) await edit(mission, { scope });
  else await editScope(mission, mission.mission.scope);
}
