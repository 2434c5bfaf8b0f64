import { posix } from 'node:path';
import * as vscode from 'vscode';
import { clip } from '../../platform/text';
import type { PickedMission } from '../missions/pick';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import {
  asReviewed,
  committedDifferences,
  type Difference,
  lastReviewOf,
  uncommittedDifferences,
} from './comparison';
import type { OpenedDiffs } from './opened-diffs';
import { uriOf } from './revision';

const { l10n } = vscode;

export function short(commit: string): string {
  return commit.slice(0, 8);
}

interface Selection {
  sinceReview?: boolean;
  files?: string[];
}

/** Opens a mission's changes in the diff editor. False where there are none, which it has then said. */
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
  const differences = range
    ? [
        ...(await committedDifferences(history, {
          before: review ? await asReviewed(history, review.commit, range) : range.before,
          after: range.after,
        })),
        ...(await uncommittedDifferences(history, picked, range.after)),
      ].filter(({ path }) => files?.includes(path) ?? true)
    : [];
  const [first] = differences;
  if (!range || !first) {
    if (review) tell('info', l10n.t('{0} is as it was at the review.', mission.id), ['showChanges'], target);
    else tell('info', l10n.t('{0} has no changes to show.', mission.id));
    return false;
  }

  const name = oneLine(clip(files?.length === 1 ? posix.basename(first.path) : mission.title, 32));
  const commits = review ? `${short(review.commit)}..${short(range.after)}` : short(range.after);
  const owner = { checkout: repository.checkout, missionId: mission.id };
  const isPartial = files !== undefined && picked.files.some(({ path }) => !files.includes(path));
  const opened = { ...owner, title: `${mission.id} ${name} (${commits})`, commit: range.after, isPartial };
  const side = ({ path, uncommitted }: Difference, at?: { commit?: string }): vscode.Uri | undefined =>
    at && uriOf({ ...owner, path, uncommitted, ...at });

  await openedDiffs.record(opened);
  if (files && differences.length === 1) {
    const before = first.before ?? { commit: first.uncommitted ? range.after : range.before };
    const after = first.after ?? (first.uncommitted ? {} : { commit: range.after });
    await vscode.commands.executeCommand(
      'vscode.diff',
      side(first, before),
      side(first, after),
      opened.title,
    );
    return true;
  }
  // Each call opens another tab, and the list of uncommitted files in an earlier one is out of date.
  const earlier = openedDiffs.tabsOf(opened);
  if (earlier.length > 0) await vscode.window.tabGroups.close(earlier, true);
  const resources = differences.map((difference) => {
    const [before, after] = [side(difference, difference.before), side(difference, difference.after)];
    return [after ?? before, before, after];
  });
  await vscode.commands.executeCommand('vscode.changes', opened.title, resources);
  return true;
}
