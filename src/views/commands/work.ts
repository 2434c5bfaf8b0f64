import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Log } from '../../platform/events';
import { exists } from '../../platform/files';
import { LIMITS } from '../../platform/limits';
import { listFirstFew } from '../../platform/phrase';
import type { BlockerView } from '../../tower/queries/results';
import { workerNameOf } from '../../tower/rules/lifecycle';
import { APPLIES } from '../missions/actions';
import { hasNoAgent, workerOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { missionLabel } from '../missions/wording';
import { confirm, tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { withText } from '../ui/questions';
import { type Target, targetOf } from '../ui/target';
import { missionCommand } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { confirmResolution } from './conflicts';
import type { Documents } from './documents';

const { l10n } = vscode;

/** What a person does in a mission's worktree. */
export function registerWork(workbench: Workbench, documents: Documents): void {
  missionCommand(
    workbench,
    'openWorktree',
    l10n.t('Open the worktree of which mission?'),
    async ({ mission, target }) => {
      const path = mission.worktree?.path;
      if (!path || !(await exists(path))) {
        tell('warning', l10n.t('The worktree is missing'), ['repair'], target);
        return;
      }
      await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(path), {
        forceNewWindow: true,
      });
    },
  );
  workbench.command('tower.openFile', (argument) => openFile(workbench, targetOf(argument)));
  missionCommand(workbench, 'commit', l10n.t('Commit in which mission?'), (mission) =>
    commit(workbench, mission),
  );
  missionCommand(workbench, 'complete', l10n.t('Mark which mission complete?'), (mission) =>
    complete(workbench, documents, mission),
  );
  missionCommand(workbench, 'discard', l10n.t('Discard the uncommitted changes of which mission?'), discard);
}

async function openFile({ pickMission }: Workbench, target: Target): Promise<void> {
  const [named] = target.files ?? [];
  if (named && target.checkout && !target.missionId) return open(target.checkout, named);
  const picked = await pickMission(target, {
    placeholder: l10n.t('Open a file of which mission?'),
    filter: APPLIES.openWorktree,
  });
  if (!picked?.mission.worktree) return;
  const paths = [...new Set([...picked.files.map(({ path }) => path), ...picked.uncommitted])];
  if (!named && paths.length === 0) {
    tell('info', l10n.t('{0} has changed no file yet.', picked.mission.id), ['openWorktree'], picked.target);
    return;
  }
  const items = paths.map((path) => ({ label: oneLine(path), path }));
  const path =
    named ?? (await vscode.window.showQuickPick(items, { placeHolder: l10n.t('Which file?') }))?.path;
  if (path) await open(picked.mission.worktree.path, path);
}

async function open(folder: string, path: string): Promise<void> {
  const file = join(folder, path);
  if (await exists(file)) await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file));
  else tell('info', l10n.t('{0} was deleted.', path));
}

async function commit({ log }: Workbench, picked: PickedMission): Promise<void> {
  const { repository, mission, uncommitted, merge } = picked;
  if (!hasNoAgent(picked)) {
    tell('info', l10n.t('Only a mission that is done by hand is committed from here.'));
    return;
  }
  if (uncommitted.length === 0 && !merge) {
    tell('info', l10n.t('{0} has nothing to commit.', mission.id), ['openWorktree'], picked.target);
    return;
  }
  if (!(await confirmResolution(picked))) return;
  const prompt = l10n.t('Commit message for {0}', oneLine(listFirstFew(uncommitted, 3)));
  const value = merge
    ? `Merge ${mission.base} into ${mission.worktree?.branch ?? mission.id}`
    : mission.title;
  const options = { title: missionLabel(mission), value };
  await withText(['commit', repository.checkout, mission.id], prompt, options, async (message) => {
    const caller = await repository.tower.callerNamed(workerNameOf(mission));
    const result = await repository.run('commit', { missionId: mission.id, message }, { caller });
    if (!result.ok) explainUncommitted(log, picked, result.blockers);
    else if (merge) {
      tell(
        'info',
        l10n.t('The conflicts of {0} are resolved. Complete it again to land it.', mission.id),
        ['complete'],
        picked.target,
      );
    }
    return result.ok;
  });
}

/** Until they are committed, files outside the scope fail no gate, so the tree offers no remedy for them. */
function explainUncommitted(log: Log, picked: PickedMission, blockers: BlockerView[]): void {
  const files = blockers.find(({ code }) => code === 'out-of-scope')?.files;
  if (files) {
    const text = l10n.t('Nothing was committed. Outside the scope: {0}', listFirstFew(files));
    tell('warning', text, ['widenScope', 'discard'], { ...picked.target, files });
    return;
  }
  // Without the files, the button would discard everything, and give up the merge.
  const paths = blockers.flatMap(({ actions }) => actions).find(({ operation }) => operation === 'discard')
    ?.arguments.paths;
  showRefusal(log, { ...picked, target: { ...picked.target, ...targetOf({ files: paths }) } }, blockers);
}

async function complete({ log }: Workbench, documents: Documents, picked: PickedMission): Promise<void> {
  const { repository, mission, target, mailToRead } = picked;
  const worker = workerOf(picked);
  if (worker?.runtime === 'manual' && mailToRead.length > 0) {
    const caller = await repository.tower.callerNamed(worker.name);
    const { messages } = await repository.run('inbox', { ids: mailToRead, limit: 1000 }, { caller });
    const texts = messages.map(({ from, subject, body }) => `${from}: ${subject}\n\n${body}`);
    await documents.show(worker.name, texts.join('\n\n\n'));
    tell('info', l10n.t('{0} had unread messages. Read them first.', worker.name), ['complete'], target);
    return;
  }
  const prompt = l10n.t('What was done, and how was it checked?');
  const options = { title: missionLabel(mission) };
  await withText(['complete', repository.checkout, mission.id], prompt, options, async (report) => {
    const result = await repository.run('complete', { missionId: mission.id, report });
    if (!result.ok) showRefusal(log, picked, result.blockers);
    return result.ok;
  });
}

async function discard(
  { repository, mission, uncommitted, merge }: PickedMission,
  { files }: Target,
): Promise<void> {
  const question =
    merge && !files
      ? l10n.t('Give up the merge in {0}, and discard its uncommitted changes?', mission.id)
      : l10n.t('Discard the uncommitted changes to {0}?', listFirstFew(files ?? uncommitted, 3));
  const detail = l10n.t('A copy is kept in git, under refs/tower/rescue/{0}.', mission.id);
  if (!(await confirm(question, detail, l10n.t('Discard')))) return;
  const waiting = [...(files ?? ['.'])];
  const kept: string[] = [];
  while (waiting.length > 0) {
    const paths = waiting.splice(0, LIMITS.pathsPerCall);
    kept.push(...((await repository.run('discard', { missionId: mission.id, paths })).kept ?? []));
  }
  if (kept.length > 0) {
    tell('warning', l10n.t('Kept {0}, which could not be saved or deleted.', listFirstFew(kept)));
  }
}
