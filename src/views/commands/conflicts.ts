import { join } from 'node:path';
import * as vscode from 'vscode';
import { entryAt, readTextIfPresent } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { decodeText } from '../../platform/text';
import { markersIn } from '../../tower/gates/conflict-markers';
import type { OpenMerge } from '../../tower/git/open-merge';
import { dropsBothSides, isEdited } from '../../tower/rules/conflicts';
import { hasNoAgent, workerOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { sentences } from '../missions/wording';
import { uriOf } from '../review/revision';
import { confirm, tell } from '../ui/notifications';
import { missionCommand, perform } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';

const { l10n } = vscode;

/** The tree lists the rest, and Resolve Conflicts opens the next few. */
const MOST_OPENED = 10;

export function registerConflicts(workbench: Workbench): void {
  missionCommand(
    workbench,
    'resolveConflicts',
    l10n.t('Resolve the conflicts of which mission?'),
    async (picked) => {
      const { repository, mission, target } = picked;
      if (!picked.merge) {
        const args = { missionId: mission.id, resolve: true };
        const result = await perform(repository, l10n.t('Rebasing {0}', mission.id), 'rebase', args);
        if (!result.ok) {
          showRefusal(workbench.log, picked, result.blockers);
          return;
        }
      }
      const { merge } = await repository.tower.missionDetail(mission.id);
      const worker = workerOf(picked);
      if (!merge) tell('info', l10n.t('{0} was rebased without a conflict.', mission.id));
      else if (picked.merge || !worker || hasNoAgent(picked)) await resolveByHand(picked, merge);
      else {
        tell('info', l10n.t('{0} was asked to resolve the conflicts.', worker.name), ['openMission'], target);
      }
    },
  );
}

async function resolveByHand(picked: PickedMission, merge: OpenMerge): Promise<void> {
  const { mission, target } = picked;
  const marked = (await markersIn(mission.worktree?.path ?? '', merge.conflicts)).slice(0, MOST_OPENED);
  const due = marked.length > 0 ? marked : merge.conflicts.slice(0, MOST_OPENED);
  const others: string[] = [];
  // The first ends up in front.
  for (const path of due.toReversed()) {
    if (!(await openConflict(picked, merge, path, marked.includes(path)))) others.unshift(path);
  }
  const isByHand = hasNoAgent(picked);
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

/** Asks before a conflict that nobody has decided goes into a commit. */
export async function confirmResolution(picked: PickedMission): Promise<boolean> {
  const { merge } = picked;
  if (!merge) return true;
  const undecided: string[] = [];
  for (const path of merge.conflicts) {
    const texts = await textsOf(picked, merge, path);
    if (texts && dropsBothSides(texts, texts.ancestor)) undecided.push(path);
  }
  return (
    undecided.length === 0 ||
    confirm(
      l10n.t('Commit {0} with a conflict in which neither side was taken?', listFirstFew(undecided)),
      l10n.t(
        'If you have not decided that conflict yet, both changes would be dropped. Resolve Conflicts opens the file again.',
      ),
      l10n.t('Commit'),
    )
  );
}

/** Undefined where the file is not text on both sides and in the worktree. */
async function textsOf(
  { repository, mission }: PickedMission,
  { ours, theirs, automatic }: OpenMerge,
  path: string,
): Promise<
  { file: string; base: string; ancestor: string; automatic: string; resolved: string } | undefined
> {
  const { history } = repository.tower;
  const file = join(mission.worktree?.path ?? '', path);
  const base = (await history.mergeBase(ours, theirs)) ?? ours;
  const [ancestor, merged, ...sides] = await Promise.all(
    [base, automatic, ours, theirs].map((commit) => history.content(commit, path)),
  );
  if (!merged || !sides.every((bytes) => bytes && !bytes.includes(0))) return undefined;
  if (!(await entryAt(file))?.isFile()) return undefined;
  const resolved = (await readTextIfPresent(file)) ?? '';
  return {
    file,
    base,
    ancestor: ancestor ? decodeText(ancestor) : '',
    automatic: decodeText(merged),
    resolved,
  };
}

/** False where the file is not text on both sides. */
async function openConflict(
  picked: PickedMission,
  merge: OpenMerge,
  path: string,
  hasMarkers: boolean,
): Promise<boolean> {
  const { repository, mission } = picked;
  const texts = await textsOf(picked, merge, path);
  if (!texts) return false;
  const output = vscode.Uri.file(texts.file);
  // The merge editor starts a file with markers afresh, which would drop what was resolved by hand so far.
  // It also hides the markers, and an agent that commits afterwards needs them to see what is left.
  if ((hasMarkers && isEdited(texts)) || !hasNoAgent(picked)) {
    await vscode.window.showTextDocument(output, { preview: false });
    return true;
  }
  const at = (commit: string): vscode.Uri =>
    uriOf({ checkout: repository.checkout, missionId: mission.id, path, commit });
  // The git extension's own command would first open the worktree in Source Control.
  await vscode.commands.executeCommand('_open.mergeEditor', {
    base: at(texts.base),
    input1: { uri: at(merge.theirs), title: l10n.t('Incoming'), detail: mission.base },
    input2: { uri: at(merge.ours), title: l10n.t('Current'), detail: mission.id },
    output,
  });
  return true;
}
