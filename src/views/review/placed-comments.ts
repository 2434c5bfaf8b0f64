import { l10n } from 'vscode';
import type { History } from '../../tower/git/history';
import type { Review } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import { oneLine } from '../ui/plain-text';
import type { Draft } from './drafts';
import { type Anchor, inCommit, type Place, placeIn, topOf } from './placement';
import type { Revision } from './revision';

/** A comment at one of its places. */
export interface Placed {
  place: Place;
  label: string;
  source: { draft: Draft } | { review: Review; index: number };
}

/**
 * A mission's drafts, what the person said in every round, and what an agent said in the last.
 * Each has a place in the newest diff, and in any older one that is open.
 */
export async function placeComments(
  history: History,
  summary: MissionSummary,
  drafts: readonly Draft[],
  open: readonly Revision[],
): Promise<Placed[]> {
  const { reviews } = summary;
  const said = reviews
    .filter((review) => review.byPerson || review === reviews.at(-1))
    .flatMap((review) =>
      review.findings.flatMap(({ file: path, line }, index) =>
        path ? { anchor: { path, line, commit: review.commit }, source: { review, index } } : [],
      ),
    );
  const placed: Placed[] = [];
  for (const { anchor, source } of [
    ...drafts.map((draft) => ({ anchor: draft, source: { draft } })),
    ...said,
  ]) {
    const isDraft = 'draft' in source;
    const title = isDraft
      ? l10n.t('Request Changes sends this')
      : l10n.t('From the review of {0}', source.review.commit.slice(0, 8));
    // Where git cannot follow a comment, it stays where it was written.
    const places = await placesOf(history, summary, open, anchor, isDraft).catch(() => [anchor]);
    placed.push(...places.map((place) => ({ place, source, label: labelOf(title, anchor, place) })));
  }
  return placed;
}

async function placesOf(
  history: History,
  summary: MissionSummary,
  open: readonly Revision[],
  anchor: Anchor,
  isDraft: boolean,
): Promise<Place[]> {
  const { range } = summary;
  if (!range) return [anchor];
  const newest =
    (await placeIn(history, summary, range, anchor)) ??
    (isDraft ? await topOf(history, range) : await outsideTheDiff(history, anchor, range.after));
  const places = [newest ?? anchor];
  if (anchor.uncommitted) return places;
  if (anchor.left) {
    const isOpen = open.some(({ commit, left }) => left && commit === anchor.commit);
    return isOpen ? [...places, anchor] : places;
  }
  const olderTips = open.flatMap(({ commit, left }) =>
    commit && !left && commit !== range.after ? commit : [],
  );
  for (const after of new Set(olderTips)) {
    const place = await placeIn(history, summary, { ...range, after }, anchor);
    if (place && !place.left) places.push(place);
  }
  return places;
}

/** The changes since the review still have a file that was put back or taken out. */
async function outsideTheDiff(history: History, anchor: Anchor, tip: string): Promise<Place> {
  const now = await inCommit(history, anchor, tip);
  return now.gone === 'file' ? { ...anchor, left: true, gone: 'file' } : { ...now, commit: tip };
}

function labelOf(title: string, anchor: Anchor, { gone, isElsewhere, quote = anchor.quote }: Place): string {
  const where = oneLine(anchor.line ? `${anchor.path}:${anchor.line}` : anchor.path);
  const note = isElsewhere
    ? l10n.t('Written on {0}, which is no longer among the changes', where)
    : gone === 'file'
      ? l10n.t('Its file is gone')
      : gone &&
        (quote ? l10n.t('Its line is gone, and read: {0}', oneLine(quote)) : l10n.t('Its line is gone'));
  return note ? `${title} · ${note}` : title;
}
