import { resolve } from 'node:path';
import { entryAt, isWithin } from '../../platform/files';
import type { Finding } from '../../tower/model/records';
import type { MissionSummary, Overview } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import { isUnsettled } from '../missions/groups';

export interface Place {
  path: string;
  /** From 1. */
  line?: number;
}

/** A finding, or a point of a review, at a file that exists. */
export interface Remark extends Place {
  text: string;
  level: 'Error' | 'Warning' | 'Information';
  /** The finding's id, or the reviewed mission's. */
  code: string;
}

/** Reads `path`, `path:12`, `path:12:5`, `path:12-20`, `path#L12` and `path (line 12)`, as models write them. */
export function parseLocation(location: string): Place {
  const text = location.replaceAll('`', '').replaceAll('\\', '/').trim();
  const [, path = text, line] = /^(.+?)(?::L?|#L|,? \(?lines? )(\d+)(?:[-–:,] ?L?\d+)*\)?$/i.exec(text) ?? [];
  return { path, line: line === undefined ? undefined : Number(line) };
}

/** The file that a place names, in the first of these folders that has it. */
async function findFile(path: string, folders: readonly string[]): Promise<string | undefined> {
  for (const folder of folders) {
    const file = resolve(folder, path);
    // A location is free text, and may be no legal file name at all.
    if (isWithin(folder, file) && (await entryAt(file).catch(() => undefined))?.isFile()) return file;
  }
  return undefined;
}

const LEVELS: Record<NonNullable<Finding['severity']>, Remark['level']> = {
  critical: 'Error',
  high: 'Error',
  medium: 'Warning',
  low: 'Information',
};

/** The unsettled findings, and the latest review of each open mission unless it is clean. */
export async function remarksIn({ missions, findings }: Overview, checkout: string): Promise<Remark[]> {
  const open = missions.filter(({ mission }) => isOpen(mission));
  const foldersOf = (id?: string): string[] => {
    const worktree = open.find(({ mission }) => mission.id === id)?.mission.worktree;
    return worktree ? [worktree.path, checkout] : [checkout];
  };
  const named = [
    ...findings
      .filter(isUnsettled)
      .flatMap((finding) => fromFinding(finding).map((remark) => [remark, finding.missionId] as const)),
    ...open.flatMap((summary) => fromReview(summary).map((remark) => [remark, summary.mission.id] as const)),
  ];
  const found = await Promise.all(
    named.map(async ([remark, missionId]) => {
      const path = await findFile(remark.path, foldersOf(missionId));
      return path ? [{ ...remark, path }] : [];
    }),
  );
  return found.flat();
}

function fromFinding({ id, type, title, summary, severity, location }: Finding): Remark[] {
  if (!location) return [];
  const level = LEVELS[severity ?? (type === 'bug' || type === 'vuln' ? 'medium' : 'low')];
  return [{ ...parseLocation(location), text: `${title}\n${summary}`, level, code: id }];
}

function fromReview({ mission, reviews }: MissionSummary): Remark[] {
  const review = reviews.at(-1);
  if (!review || review.status === 'clean') return [];
  const level = review.status === 'p1' ? 'Error' : 'Warning';
  return review.findings.flatMap(({ file, line, text }) => {
    const place = file ? parseLocation(file) : undefined;
    return place ? { path: place.path, line: line ?? place.line, text, level, code: mission.id } : [];
  });
}
