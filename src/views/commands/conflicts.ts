import { join } from 'node:path';
import * as vscode from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import { markersIn } from '../../tower/gates/conflict-markers';
import type { MissionSummary } from '../../tower/queries/overview';
import { workerOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { uriOf } from '../review/revision';
import { tell } from '../ui/notifications';
import { missionCommand, perform } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { sentences } from './landing-outcome';

const { l10n } = vscode;

/** The tree lists the rest, and Resolve Conflicts opens the next few. */
const MOST_OPENED = 10;

type Merge = NonNullable<MissionSummary['merge']>;

export function registerConflicts(workbench: Workbench): void {
  missionCommand(workbench, 'resolveConflicts', l10n.t('Rebase which mission?'), async (picked) => {
    const { repository, mission, target } = picked;
    if (!picked.merge) {
      const args = { missionId: mission.id, resolve: true };
      const result = await perform(repository, l10n.t('Rebasing {0}', mission.id), 'rebase', args);
      if (!result.ok) return showRefusal(workbench.log, picked, result.blockers);
    }
    const { merge } = await repository.tower.missionDetail(mission.id);
    const worker = workerOf(picked);
    if (!merge) tell('info', l10n.t('{0} was rebased without a conflict.', mission.id));
    else if (picked.merge || !worker || worker.runtime === 'manual') await resolveByHand(picked, merge);
    else
      tell('info', l10n.t('{0} was asked to resolve the conflicts.', worker.name), ['openMission'], target);
  });
}

async function resolveByHand(picked: PickedMission, merge: Merge): Promise<void> {
  const { mission, target } = picked;
  const marked = (await markersIn(mission.worktree?.path ?? '', merge.conflicts)).slice(0, MOST_OPENED);
  const due = marked.length > 0 ? marked : merge.conflicts.slice(0, MOST_OPENED);
  const others: string[] = [];
  // The first ends up in front.
  for (const path of due.toReversed())
    if (!(await openMergeEditor(picked, merge, path))) others.unshift(path);
  const isByHand = (workerOf(picked)?.runtime ?? 'manual') === 'manual';
  const text = sentences(
    l10n.t(
      '{0} is being merged into {1}. Resolve the conflicts in {2}, and save.',
      mission.base,
      mission.id,
      listFirstFew(merge.conflicts),
    ),
    others.length > 0 &&
      l10n.t(
        'The merge editor cannot show {0}, which one side deleted or renamed, or which is no text. Keep or delete that in the worktree.',
        listFirstFew(others),
      ),
    isByHand ? l10n.t('Then click Commit.') : l10n.t('Then click Resume, and the worker commits.'),
  );
  tell(
    'info',
    text,
    [isByHand ? 'commit' : 'resume', ...(others.length > 0 ? (['openWorktree'] as const) : [])],
    target,
  );
}

/** False where the file is not text on both sides. */
async function openMergeEditor(
  { repository, mission }: PickedMission,
  { ours, theirs }: Merge,
  path: string,
): Promise<boolean> {
  const { history } = repository.tower;
  const [base = ours, ...sides] = await Promise.all([
    history.mergeBase(ours, theirs),
    history.content(ours, path),
    history.content(theirs, path),
  ]);
  if (sides.some((bytes) => !bytes || bytes.includes(0))) return false;
  const at = (commit: string): vscode.Uri =>
    uriOf({ checkout: repository.checkout, missionId: mission.id, path, commit });
  // The git extension's own command would first open the worktree in Source Control.
  await vscode.commands.executeCommand('_open.mergeEditor', {
    base: at(base),
    input1: { uri: at(theirs), title: l10n.t('Incoming'), detail: mission.base },
    input2: { uri: at(ours), title: l10n.t('Current'), detail: mission.id },
    output: vscode.Uri.file(join(mission.worktree?.path ?? '', path)),
  });
  return true;
}
