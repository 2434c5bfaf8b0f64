import { posix } from 'node:path';
import pLimit from 'p-limit';
import type { Change } from '../git/changes';
import { findFork } from '../git/fork';
import type { Tip } from '../git/history';
import type { Mission } from '../model/records';
import { ancestry } from '../rules/scope';
import { intersect } from '../rules/sets';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';

export interface Conflict {
  /** A mission's id, or the name of the base branch. */
  with: string;
  files: string[];
}

/** The paths that a line of work touches, in the forms that can collide with another's. */
interface Footprint {
  files: Set<string>;
  folders: Set<string>;
  addsTo: Set<string>;
  deletesFrom: Set<string>;
}

interface Contender {
  id: string;
  /** Only one of them lands, so they cannot conflict. */
  attempts?: string[];
  tip: string;
  start: string;
  footprint: Footprint;
}

const footprints = new WeakMap<readonly Change[], Footprint>();

function footprintOf(changes: readonly Change[]): Footprint {
  const foldersOf = (status?: Change['status']): Set<string> =>
    new Set(
      changes
        .filter((change) => !status || change.status === status)
        .flatMap(({ path }) => ancestry(path).slice(0, -1)),
    );
  const footprint = footprints.get(changes) ?? {
    files: new Set(changes.map(({ path }) => path)),
    folders: foldersOf(),
    addsTo: foldersOf('added'),
    deletesFrom: new Set(
      changes.filter(({ status }) => status === 'deleted').map(({ path }) => posix.dirname(path)),
    ),
  };
  footprints.set(changes, footprint);
  return footprint;
}

/** The same file, a file against a folder, or a new file in a folder that the other side may have renamed. */
function canCollide(a: Footprint, b: Footprint): boolean {
  const oneWay = (x: Footprint, y: Footprint): boolean =>
    intersect(x.files, y.folders) || intersect(x.addsTo, y.deletesFrom);
  return intersect(a.files, b.files) || oneWay(a, b) || oneWay(b, a);
}

export async function conflictsAmongOpen(
  project: Project,
  ledger: Ledger,
  wanted: readonly Mission[],
): Promise<Map<string, Conflict[]>> {
  if (!wanted.some(({ worktree }) => worktree)) return new Map();
  const open = ledger.openMissions;
  const tips = await project.history.tips(ledger.branchesOf(open));
  const ids = wanted.map(({ id }) => id);
  const bases = new Set(wanted.map((mission) => ledger.baseOf(mission)));
  const scans = [...bases].map((base) => {
    const onBase = open.filter((mission) => ledger.baseOf(mission) === base);
    return scanConflicts(project, tips, base, onBase, ids);
  });
  return new Map((await Promise.all(scans)).flatMap((found) => [...found]));
}

/** Predicts, without touching a working tree, what each wanted mission conflicts with among those of its base. */
async function scanConflicts(
  project: Project,
  tips: ReadonlyMap<string, Tip>,
  base: string,
  open: readonly Mission[],
  wanted: readonly string[],
): Promise<Map<string, Conflict[]>> {
  const { history } = project;
  const limit = pLimit(4);
  const footprintBetween = async (from: string, to: string): Promise<Footprint> =>
    footprintOf(await limit(() => history.changes(from, to)));
  const started = open.flatMap(({ id, attempts, worktree }) => {
    const tip = worktree && tips.get(worktree.branch)?.commit;
    return worktree && tip && tip !== worktree.baseCommit
      ? [{ id, attempts, tip, start: worktree.baseCommit }]
      : [];
  });
  const baseTip = tips.get(base)?.commit;
  history.prepareChanges(
    started.flatMap(({ start, tip }) => [[start, tip] as const, [start, baseTip ?? start] as const]),
  );
  const contenders: Contender[] = await Promise.all(
    started.map(async (branch) => ({
      ...branch,
      footprint: await footprintBetween(branch.start, branch.tip),
    })),
  );

  const withBase = async ({ tip, start, footprint }: Contender): Promise<Conflict> => {
    const isAtRisk = baseTip !== undefined && canCollide(footprint, await footprintBetween(start, baseTip));
    if (!isAtRisk) return { with: base, files: [] };
    return limit(async () => {
      const fork = await findFork(project, { baseTip, tip, start });
      const files = fork.isInBase
        ? await history.conflicts(baseTip, tip)
        : (await history.applyChange(baseTip, fork.commit, tip)).conflicts;
      return { with: base, files };
    });
  };
  const withRival = async (one: Contender, other: Contender): Promise<Conflict> => {
    const [first, second] = one.tip < other.tip ? [one, other] : [other, one];
    const files = await limit(() => history.conflicts(first.tip, second.tip));
    // Branches with different starts also differ by the base's own commits, which is not this pair's doing.
    const isTheirs = (file: string): boolean =>
      one.start === other.start || one.footprint.files.has(file) === other.footprint.files.has(file);
    return { with: other.id, files: files.filter(isTheirs) };
  };
  const conflictsOf = async (one: Contender): Promise<[string, Conflict[]]> => {
    const rivals = contenders.filter(
      (other) =>
        other !== one && !one.attempts?.includes(other.id) && canCollide(one.footprint, other.footprint),
    );
    const found = await Promise.all([withBase(one), ...rivals.map((other) => withRival(one, other))]);
    return [one.id, found.filter(({ files }) => files.length > 0)];
  };
  return new Map(await Promise.all(contenders.filter(({ id }) => wanted.includes(id)).map(conflictsOf)));
}
