import { basename, relative, resolve, sep } from 'node:path';
import { entryAt, isWithin } from '../../platform/files';
import type { Finding } from '../../tower/model/records';
import type { MissionSummary, Overview } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import { isUnsettled } from '../missions/groups';
import { type FindFile, type Place, placesIn } from './locations';

/** A finding, or a point of a review, at a file that exists. */
export interface Remark extends Place {
  text: string;
  level: 'Error' | 'Warning' | 'Information';
  /** The finding's id, or the reviewed mission's. */
  code: string;
}

/** Reads `path`, `path:12`, `path:12:5`, `path:12-20`, `path#L12` and `path (line 12)`, where no file tells. */
export function parseLocation(location: string): Place {
  const text = location.replaceAll('`', '').replaceAll('\\', '/').trim();
  const [, path = text, line] = /^(.+?)(?::L?|#L|,? \(?lines? )(\d+)(?:[-–:,] ?L?\d+)*\)?$/i.exec(text) ?? [];
  return { path, line: line === undefined ? undefined : Number(line) };
}

/** Finds a file in the first of these folders that has it, and none outside them. */
function fileFinder(folders: readonly string[], roots: readonly string[]): FindFile {
  return async (name) => {
    // A full path may lead into another checkout of the repository, or into a worktree that is gone.
    const tails = /^(\/|[a-z]+:\/)/i.test(name)
      ? roots.flatMap((root) =>
          name
            .split(`/${basename(root)}/`)
            .slice(1)
            .slice(-1),
        )
      : [];
    for (const file of [name, ...tails].flatMap((path) => folders.map((folder) => resolve(folder, path)))) {
      if (!folders.some((folder) => isWithin(folder, file))) continue;
      // A location is free text, and may be no legal file name at all.
      if ((await entryAt(file).catch(() => undefined))?.isFile()) return file;
    }
    return undefined;
  };
}

/** What was said from an open mission is about its worktree. Anything else is about the checkout. */
function foldersOf(
  { missions }: Overview,
  checkout: string,
  id?: string,
): { folders: string[]; roots: string[] } {
  const mission = missions.find((summary) => summary.mission.id === id)?.mission;
  const roots = mission?.worktree ? [mission.worktree.path, checkout] : [checkout];
  return { folders: mission && isOpen(mission) ? roots : [checkout], roots };
}

/** The paths in the repository that a finding is about. A lone word counts too: it may be a folder, or a file to come. */
export async function filesNamedBy(
  finding: Finding,
  overview: Overview,
  checkout: string,
): Promise<string[]> {
  const { location = '', missionId } = finding;
  const { folders, roots } = foldersOf(overview, checkout, missionId);
  const paths = (await placesIn(location, fileFinder(folders, roots))).map(({ path }) => {
    const folder = folders.find((each) => isWithin(each, path)) ?? checkout;
    return relative(folder, path).replaceAll(sep, '/');
  });
  return paths.length > 0
    ? [...new Set(paths)]
    : [parseLocation(location).path].filter((path) => /^\S+$/.test(path));
}

const LEVELS: Record<NonNullable<Finding['severity']>, Remark['level']> = {
  critical: 'Error',
  high: 'Error',
  medium: 'Warning',
  low: 'Information',
};

/** A remark before its files are found. */
type Unplaced = Omit<Remark, 'path'> & { location: string; missionId?: string };

/** The unsettled findings, and the latest review of each open mission unless it is clean. */
export async function remarksIn(overview: Overview, checkout: string): Promise<Remark[]> {
  const unplaced = [
    ...overview.findings.filter(isUnsettled).flatMap(fromFinding),
    ...overview.missions.filter(({ mission }) => isOpen(mission)).flatMap(fromReview),
  ];
  const found = await Promise.all(
    unplaced.map(async ({ location, missionId, ...remark }) => {
      const { folders, roots } = foldersOf(overview, checkout, missionId);
      const places = await placesIn(location, fileFinder(folders, roots));
      return places.map(({ path, line }) => ({ ...remark, path, line: remark.line ?? line }));
    }),
  );
  return found.flat();
}

function fromFinding({ id, type, title, summary, severity, location, missionId }: Finding): Unplaced[] {
  if (!location) return [];
  const level = LEVELS[severity ?? (type === 'bug' || type === 'vuln' ? 'medium' : 'low')];
  return [{ location, missionId, text: `${title}\n${summary}`, level, code: id }];
}

function fromReview({ mission: { id }, reviews }: MissionSummary): Unplaced[] {
  const review = reviews.at(-1);
  if (!review || review.status === 'clean') return [];
  const level = review.status === 'p1' ? 'Error' : 'Warning';
  return review.findings.flatMap(({ file, line, text }) =>
    file ? { location: file, missionId: id, line, text, level, code: id } : [],
  );
}
