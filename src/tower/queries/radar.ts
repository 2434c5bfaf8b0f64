import { inSlices } from '../../platform/slices';
import { findFork } from '../git/fork';
import type { Tip } from '../git/history';
import type { Mission } from '../model/records';
import type { Project } from '../runtime/context';
import { withScratchObjects } from '../runtime/looking';
import type { Ledger } from '../store/ledger';
import { fewAtOnce } from './few-at-once';
import { canCollide, type Footprint, footprintOf } from './footprints';
import { conflictsByEdits, type Pair } from './shared-files';

export interface Conflict {
  /** A mission's id, or the name of the base branch. */
  with: string;
  files: string[];
}

/** A mission that has commits. Its footprint runs from its start to its tip. */
interface Contender {
  id: string;
  /** Only one of them lands, so they cannot conflict. */
  attempts?: string[];
  work: Footprint;
}

/** Predicts, without touching a working tree, what each wanted mission conflicts with among those of its base. */
export async function conflictsAmongOpen(
  project: Project,
  ledger: Ledger,
  wanted: readonly Mission[],
): Promise<Map<string, Conflict[]>> {
  if (!wanted.some(({ worktree }) => worktree)) return new Map();
  const bases = new Set(wanted.map((mission) => ledger.baseOf(mission)));
  const open = ledger.openMissions.filter((mission) => bases.has(ledger.baseOf(mission)));
  const tips = await project.history.tips(ledger.branchesOf(open));
  const ids = new Set(wanted.map(({ id }) => id));
  return withScratchObjects(project, async (looking) => {
    const found = new Map<string, Conflict[]>();
    for (const base of bases) {
      const onBase = open.filter((mission) => ledger.baseOf(mission) === base);
      const baseTip = tips.get(base)?.commit;
      const all = await contendersAmong(looking, onBase, tips, { ids, baseTip });
      const shown = all.filter(({ id }) => ids.has(id));
      await judgeNewPairs(looking, shown, all);
      const conflicts = await fewAtOnce(shown, async (mission) => ({
        mission,
        withBase: { with: base, files: await conflictsWithBase(looking, mission.work, baseTip) },
      }));
      await inSlices(conflicts, ({ mission, withBase }) =>
        found.set(
          mission.id,
          [withBase, ...conflictsWithRivals(mission, all)].filter(({ files }) => files.length > 0),
        ),
      );
    }
    return found;
  });
}

/** It also fetches, with the same git process, what the base has changed since each wanted mission started. */
function contendersAmong(
  { history }: Project,
  missions: readonly Mission[],
  tips: ReadonlyMap<string, Tip>,
  { ids, baseTip }: { ids: ReadonlySet<string>; baseTip?: string },
): Promise<Contender[]> {
  const started = missions.flatMap(({ id, attempts, worktree }) => {
    const tip = worktree && tips.get(worktree.branch)?.commit;
    return worktree && tip && tip !== worktree.baseCommit
      ? [{ id, attempts, tip, start: worktree.baseCommit }]
      : [];
  });
  const starts = new Set(started.filter(({ id }) => ids.has(id)).map(({ start }) => start));
  if (starts.size === 0) return Promise.resolve([]);
  history.prepareChanges([
    ...started.map(({ start, tip }) => [start, tip] as const),
    ...[...starts].map((start) => [start, baseTip ?? start] as const),
  ]);
  return fewAtOnce(started, async ({ id, attempts, start, tip }) => ({
    id,
    attempts,
    work: await footprintOf(history, start, tip),
  }));
}

async function conflictsWithBase(project: Project, work: Footprint, baseTip?: string): Promise<string[]> {
  const { history } = project;
  const { from: start, to: tip } = work;
  if (baseTip === undefined || !canCollide(work, await footprintOf(history, start, baseTip))) return [];
  const fork = await findFork(project, { baseTip, tip, start });
  if (fork.isInBase) return history.conflicts(baseTip, tip);
  return history.remember(
    `conflicts ${baseTip} ${fork.commit} ${tip}`,
    async () => (await history.applyChange(baseTip, fork.commit, tip)).conflicts,
  );
}

/**
 * The files in which two missions conflict, kept for as long as `History` remembers both footprints.
 * The pairs are too many for its own memory, from which they would push everything else.
 */
const verdicts = new WeakMap<Footprint, WeakMap<Footprint, readonly string[]>>();

function verdictOn([a, b]: Pair): readonly string[] | undefined {
  return verdicts.get(a)?.get(b);
}

function keepVerdict([a, b]: Pair, files: readonly string[]): void {
  verdicts.set(a, (verdicts.get(a) ?? new WeakMap<Footprint, readonly string[]>()).set(b, files));
}

/** Always in the same order, so that both missions are told the same. */
function pairOf({ work: a }: Contender, { work: b }: Contender): Pair {
  return a.to < b.to || (a.to === b.to && a.from < b.from) ? [a, b] : [b, a];
}

function areRivals({ id, attempts }: Contender, other: Contender): boolean {
  return other.id !== id && !attempts?.includes(other.id);
}

/** Finds a verdict on every pair that can collide, includes a mission shown, and has none yet. */
async function judgeNewPairs(
  project: Project,
  shown: readonly Contender[],
  all: readonly Contender[],
): Promise<void> {
  const pairs: Pair[] = [];
  const listed = new Set<Contender>();
  await inSlices(shown, (mission) => {
    for (const other of all) {
      if (!areRivals(mission, other) || (listed.has(other) && areRivals(other, mission))) continue;
      const pair = pairOf(mission, other);
      if (!verdictOn(pair) && canCollide(...pair)) pairs.push(pair);
    }
    listed.add(mission);
  });
  const byEdits = await conflictsByEdits(project, pairs);
  await inSlices(byEdits, ([pair, files]) => keepVerdict(pair, files));
  await fewAtOnce(
    pairs.filter((pair) => !byEdits.has(pair)),
    async ([a, b]) => keepVerdict([a, b], (await project.history.trialMerge(a.to, b.to)).conflicts),
  );
}

function conflictsWithRivals(mission: Contender, all: readonly Contender[]): Conflict[] {
  const { work } = mission;
  return all
    .filter((other) => areRivals(mission, other))
    .map((other) => {
      // Branches with different starts also differ by the base's own commits, which is not this pair's doing.
      const isTheirs = (file: string): boolean =>
        work.from === other.work.from || work.files.has(file) === other.work.files.has(file);
      return { with: other.id, files: verdictOn(pairOf(mission, other))?.filter(isTheirs) ?? [] };
    });
}
