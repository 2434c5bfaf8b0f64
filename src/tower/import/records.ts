import { TOWER_NAME } from '../model/callers';
import type { Finding, Message, Review } from '../model/records';
import type { TheirFinding, TheirMessage, TheirReview } from './their-format';

const UNNAMED = 'dsh-tower';

/** Oldest first, since the gates take the last one. None counts as a person's approval. */
export function convertReviews(reviews: readonly TheirReview[]): Review[] {
  return reviews
    .toSorted((a, b) => a.round - b.round || a.seq - b.seq)
    .map(
      ({ id, missionId, reviewer = UNNAMED, reviewedCommit, status, mergeVerdict, findings = '', at }) => ({
        id,
        missionId,
        reviewer,
        byPerson: false,
        commit: reviewedCommit,
        merge: mergeVerdict,
        at,
        status: status === 'clean' ? 'clean' : status.startsWith('p1') ? 'p1' : 'p2',
        findings: /^\s*(none)?\s*$/i.test(findings) ? [] : [{ text: findings }],
      }),
    );
}

export function convertFindings(findings: readonly TheirFinding[]): Finding[] {
  return findings
    .toSorted((a, b) => a.seq - b.seq)
    .map(({ id, seq, status, severity, summary = '', reportedBy = UNNAMED, ...same }) => ({
      // A finding is looked up by its id in capitals.
      id: id.toUpperCase(),
      ...same,
      status: status ?? 'open',
      severity: severity ?? undefined,
      summary,
      author: reportedBy,
      notes: [],
    }));
}

export function isUnreadBy(name: string, { from, to, readBy }: TheirMessage): boolean {
  return (to === name || to === 'all') && from !== name && !readBy.includes(name);
}

/** For the tower's inbox. It wakes nobody. */
export function convertMessage(
  { id, from = UNNAMED, subject = '', body = '', at }: TheirMessage,
  now: number,
): Message {
  return { id, from, to: TOWER_NAME, subject, body, at: new Date(at ?? now).toISOString(), read: false };
}

/** For the mission's notes, which the next worker is given. */
export function messageAsNote({ from = UNNAMED, subject, body }: TheirMessage): string {
  return `Unread message from ${from}: ${[subject, body].filter(Boolean).join('\n')}`;
}

/** The highest number in use. A counter may be missing, or behind its records. */
export function lastNumber(counter: number, records: readonly { id: string; seq?: number }[]): number {
  return records.reduce(
    (highest, { id, seq = 0 }) => Math.max(highest, seq, Number(/\d{1,15}$/.exec(id)?.[0] ?? 0)),
    counter,
  );
}
