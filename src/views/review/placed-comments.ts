import { l10n } from 'vscode';
import type { History } from '../../tower/git/history';
import type { Landed, Review } from '../../tower/model/records';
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
  const { range, reviews } = summary;
  const olderTips = new Set(
    open.flatMap(({ commit, left, uncommitted }) =>
      commit && !left && !uncommitted && commit !== range?.before && commit !== range?.after ? commit : [],
    ),
  );
  const placesOf = async (anchor: Anchor, otherwise: (range: Landed) => Promise<Place | undefined>) => {
    if (!range) return [anchor];
    const places = [(await placeIn(history, summary, range, anchor)) ?? (await otherwise(range)) ?? anchor];
    if (anchor.uncommitted) return places;
    if (anchor.left) {
      const isOpen = open.some(({ commit, left }) => left && commit === anchor.commit);
      return isOpen ? [...places, anchor] : places;
    }
    for (const after of olderTips) {
      const place = await placeIn(history, summary, { ...range, after }, anchor);
      if (place && !place.left) places.push(place);
    }
    return places;
  };

  const placed: Placed[] = [];
  const add = async (
    anchor: Anchor,
    title: string,
    source: Placed['source'],
    otherwise: Parameters<typeof placesOf>[1],
  ) => {
    // Where git cannot follow a comment, it stays where it was written.
    const places: Place[] = await placesOf(anchor, otherwise).catch(() => [anchor]);
    placed.push(...places.map((place) => ({ place, source, label: labelOf(title, anchor, place) })));
  };
  for (const draft of drafts) {
    await add(draft, l10n.t('Request Changes sends this'), { draft }, (now) => topOf(history, now));
  }
  for (const review of reviews.filter((each) => each.byPerson || each === reviews.at(-1))) {
    const title = l10n.t('From the review of {0}', review.commit.slice(0, 8));
    for (const [index, { file: path, line }] of review.findings.entries()) {
      if (!path) continue;
      const anchor = { path, line, commit: review.commit };
      await add(anchor, title, { review, index }, ({ after }) => outsideTheDiff(history, anchor, after));
    }
  }
  return placed;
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
