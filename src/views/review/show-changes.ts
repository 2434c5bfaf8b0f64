import { posix } from 'node:path';
import * as vscode from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import { clip } from '../../platform/text';
import type { Landed } from '../../tower/model/records';
import type { PickedMission } from '../missions/pick';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { asReviewed, lastReviewOf } from './comparison';
import { committedDifferences, type Difference, uncommittedDifferences } from './differences';
import type { OpenedDiff, OpenedDiffs } from './opened-diffs';
import { pictureUriOf, uriOf } from './revision';
import { hasSeenAll } from './seen';

const { l10n, commands, workspace } = vscode;

export function short(commit: string): string {
  return commit.slice(0, 8);
}

interface Selection {
  sinceReview?: boolean;
  files?: string[];
}

/** Opens a mission's changes in the diff editor. False where it has not, and then it has said why. */
export async function showChanges(
  openedDiffs: OpenedDiffs,
  picked: PickedMission,
  { sinceReview = false, files }: Selection = {},
): Promise<boolean> {
  const { repository, mission, target } = picked;
  const { history } = repository.tower;
  // The overview lists a closed mission without its commits.
  const range = picked.range ?? (await repository.tower.missionDetail(mission.id)).range;
  const review = sinceReview ? lastReviewOf(picked.reviews) : undefined;
  if (sinceReview && !review) {
    tell('info', l10n.t('{0} has not been reviewed yet.', mission.id), ['showChanges'], target);
    return false;
  }
  const isWanted = (...paths: (string | undefined)[]): boolean =>
    files?.some((file) => paths.includes(file)) ?? true;
  const differences = range
    ? [
        ...(await committedDifferences(
          history,
          {
            before: review ? await asReviewed(history, review.commit, range) : range.before,
            after: range.after,
          },
          ({ path, from }) => isWanted(path, from),
        )),
        ...(await uncommittedDifferences(history, picked, range.after)).filter(({ path, before }) =>
          isWanted(path, before?.path),
        ),
      ]
    : [];
  const [first] = differences;
  if (!range || !first) {
    if (review) tell('info', l10n.t('{0} is as it was at the review.', mission.id), ['showChanges'], target);
    else tell('info', l10n.t('{0} has no changes to show.', mission.id));
    return false;
  }

  const isOneFile = files !== undefined && differences.every(({ path }) => path === first.path);
  const name = oneLine(clip(isOneFile ? posix.basename(first.path) : mission.title, 32));
  const commits = review ? `${short(review.commit)}..${short(range.after)}` : short(range.after);
  const owner = { checkout: repository.checkout, missionId: mission.id };
  const opened = { ...owner, title: `${mission.id} ${name} (${commits})`, commit: range.after };
  const isWhole = review
    ? hasSeenAll(openedDiffs.of(target), picked, review.commit)
    : picked.files.every(({ path, from }) => isWanted(path, from));

  await openedDiffs.record(opened);
  const lost =
    files && differences.length === 1
      ? await openOne(opened, range, first)
      : await openAll(openedDiffs, opened, differences);
  if (lost.length > 0) {
    const text = l10n.t('The editor could not show {0}, so this diff is not complete.', listFirstFew(lost));
    tell('warning', text, ['showChanges'], target);
    return false;
  }
  if (isWhole) await openedDiffs.record({ ...opened, whole: { before: range.before, base: mission.base } });
  return true;
}

export function sidesOf(
  owner: Pick<OpenedDiff, 'checkout' | 'missionId'>,
  difference: Difference,
  address = uriOf,
): [vscode.Uri?, vscode.Uri?] {
  const { before, after, uncommitted, details } = difference;
  const shared = { checkout: owner.checkout, missionId: owner.missionId, uncommitted, details };
  return [before && address({ ...shared, ...before, left: true }), after && address({ ...shared, ...after })];
}

/** Resolves to the file's path if it did not open. */
async function openOne(opened: OpenedDiff, range: Landed, difference: Difference): Promise<string[]> {
  if (isPicture(difference)) {
    const sides = sidesOf(opened, { ...difference, details: undefined }, pictureUriOf).filter(Boolean);
    if (sides.length === 2) await commands.executeCommand('vscode.diff', ...sides, opened.title);
    else await commands.executeCommand('vscode.open', ...sides);
    return [];
  }
  // This editor needs two sides, and one that lacks the file is empty.
  const { path, uncommitted } = difference;
  const empty = (commit?: string): Difference['after'] => ({ path, commit, facts: { kind: 'text' } });
  const before = difference.before ?? empty(uncommitted ? range.after : range.before);
  const after = difference.after ?? empty(uncommitted ? undefined : range.after);
  await commands.executeCommand(
    'vscode.diff',
    ...sidesOf(opened, { ...difference, before, after }),
    opened.title,
  );
  return notShown(opened, [difference]);
}

/** Resolves to the paths of the files that did not open. */
async function openAll(
  openedDiffs: OpenedDiffs,
  opened: OpenedDiff,
  differences: readonly Difference[],
): Promise<string[]> {
  // Each call opens another tab, and the list of uncommitted files in an earlier one is out of date.
  const earlier = openedDiffs.tabsOf(opened);
  if (earlier.length > 0) await vscode.window.tabGroups.close(earlier, true);
  const resources = differences.map((difference) => {
    const [before, after] = sidesOf(opened, difference);
    return [after ?? before, before, after];
  });
  await commands.executeCommand('vscode.changes', opened.title, resources);
  return notShown(opened, differences);
}

/** The editor leaves out an entry that it cannot load, and reports no error. */
async function notShown(opened: OpenedDiff, differences: readonly Difference[]): Promise<string[]> {
  const loaded = new Set(workspace.textDocuments.map(({ uri }) => uri.toString()));
  const lost: string[] = [];
  for (const difference of differences.filter(({ uncommitted }) => !uncommitted)) {
    const pending = sidesOf(opened, difference).flatMap((uri) =>
      uri && !loaded.has(uri.toString()) ? uri : [],
    );
    const outcomes = await Promise.allSettled(pending.map((uri) => workspace.openTextDocument(uri)));
    if (outcomes.some(({ status }) => status === 'rejected')) lost.push(difference.path);
  }
  return lost;
}

/** Whether the editor's image viewer shows all that has changed. */
function isPicture({ path, before, after }: Difference): boolean {
  const sides = [before?.facts, after?.facts].filter((facts) => facts !== undefined);
  return (
    /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(path) &&
    sides.every(({ kind, isExecutable }) => kind === 'binary' && !isExecutable) &&
    (!before || !after || before.path === after.path)
  );
}
