import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { History } from '../../tower/git/history';
import type { Landed, Review } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import { committedDifferences, type Difference } from './differences';
import type { Draft } from './drafts';
import { factsOnDisk } from './file-facts';
import { findLines, type Followed, followLines, type Lines } from './follow-lines';

/** What a comment was written on. */
export type Anchor = Lines & Partial<Pick<Draft, 'commit' | 'uncommitted' | 'left' | 'details' | 'quote'>>;

/** Where a comment is shown. */
export type Place = Anchor & Followed & { isElsewhere?: true };

type Work = Pick<MissionSummary, 'mission' | 'files' | 'uncommitted' | 'uncommittedRenames'>;

/** The place of a comment in the diff of this range. Undefined where that diff no longer has its file. */
export async function placeIn(
  history: History,
  work: Work,
  range: Landed,
  anchor: Anchor,
): Promise<Place | undefined> {
  const dirty = await inWorktree(history, work, range.after, anchor);
  if (dirty) return dirty;
  const now = await inCommit(history, renamedIn(work, anchor), range.after);
  const entries = await committedDifferences(history, range, ({ path, from }) =>
    [path, from].includes(now.path),
  );
  const entry = (anchor.details ? entries.find(({ details }) => details) : undefined) ?? entries[0];
  if (!entry) return undefined;
  const { before, after, details } = entry;
  if (before && (!after || anchor.left || anchor.commit === range.before)) {
    const old = await inCommit(history, anchor, range.before);
    // A file that is deleted has only this side.
    const gone = anchor.left || anchor.commit === range.before ? old.gone : now.gone;
    if (!after || !gone) return { ...(!details && old), ...sideOf(before), gone, left: true, details };
  }
  return after && { ...(!details && now), ...sideOf(after), details };
}

/** A draft must stay in sight until it is sent. One whose file has left the diff goes to the top of it. */
export async function topOf(history: History, range: Landed): Promise<Place | undefined> {
  const [first] = await history.edits(range.before, range.after);
  const [entry] = await committedDifferences(history, range, ({ path }) => path === first?.path);
  const side = entry?.after ?? entry?.before;
  return (
    side && {
      ...sideOf(side),
      left: entry?.after ? undefined : true,
      details: entry?.details,
      isElsewhere: true,
    }
  );
}

/** A version that git has pruned can only be searched for the quoted line. */
export async function inCommit(history: History, anchor: Anchor, commit: string): Promise<Followed> {
  const followed =
    anchor.commit && (await followLines(history, anchor, anchor.commit, commit).catch(() => undefined));
  return followed || findLines(await history.content(commit, anchor.path), anchor);
}

/** A draft as a point of a review. Its line is one of the reviewed commit. The worker reads it, so it is in English. */
export async function asFinding(
  history: History,
  work: Work,
  draft: Draft,
  reviewed: string,
): Promise<Review['findings'][number]> {
  const { commit, quote, text } = draft;
  const dirty = commit ? undefined : await inWorktree(history, work, reviewed, draft);
  const now = dirty ?? (await inCommit(history, renamedIn(work, draft), reviewed));
  const isThere = !dirty && !now.gone;
  const { line, endLine = line } = now.gone ? draft : now;
  const notes = [
    line && (endLine !== line ? `lines ${line} to ${endLine ?? line}` : !isThere && `line ${line}`),
    !isThere && (commit ? `in the version of ${commit.slice(0, 8)}` : 'uncommitted'),
    !isThere && quote && `where the line read: ${quote}`,
  ].filter(Boolean);
  // A deleted file has only the lines that it had.
  const at = dirty ? undefined : now.gone === 'file' && commit ? draft.line : now.line;
  return { file: now.path, line: at, text: notes.length > 0 ? `${text}\n(${notes.join(', ')})` : text };
}

/** A comment on uncommitted work stays with that for as long as its file has any. */
async function inWorktree(
  history: History,
  work: Work,
  tip: string,
  anchor: Anchor,
): Promise<Place | undefined> {
  const { worktree } = work.mission;
  const { commit, details } = anchor;
  if (!worktree || (commit && !anchor.uncommitted) || !work.uncommitted.includes(anchor.path)) {
    return undefined;
  }
  if (commit) {
    return { ...(await inCommit(history, anchor, tip)), commit: tip, uncommitted: true, left: true, details };
  }
  const path = work.uncommittedRenames?.find(({ from }) => from === anchor.path)?.path ?? anchor.path;
  if (!anchor.line) return { path, uncommitted: true, details };
  const file = join(worktree.path, path);
  const bytes = (await factsOnDisk(file))?.text && (await readFile(file));
  return bytes && { ...findLines(bytes, { ...anchor, path }), uncommitted: true };
}

/** Git cannot follow an uncommitted version through a rename, but the mission's changes name it. */
function renamedIn({ files }: Work, anchor: Anchor): Anchor {
  const renamed = anchor.commit ? undefined : files.find(({ from }) => from === anchor.path);
  return renamed ? { ...anchor, path: renamed.path } : anchor;
}

function sideOf({ path, commit }: NonNullable<Difference['after']>): Place {
  return { path, commit };
}
