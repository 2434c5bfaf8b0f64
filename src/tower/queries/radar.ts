import { findFork } from '../git/fork';
import type { Tip } from '../git/history';
import type { Mission } from '../model/records';
import type { Project } from '../runtime/context';
import { withScratchObjects } from '../runtime/looking';
import type { Ledger } from '../store/ledger';
import { fewAtOnce } from './few-at-once';
import { canCollide, type Footprint, footprintOf } from './footprints';
import { conflictsByEdits } from './shared-files';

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
      const [withBase, withRivals] = await Promise.all([
        fewAtOnce(shown, ({ work }) => conflictsWithBase(looking, work, baseTip)),
        conflictsWithRivals(looking, shown, all),
      ]);
      for (const [index, { id }] of shown.entries()) {
        const conflicts = [{ with: base, files: withBase[index] ?? [] }, ...(withRivals[index] ?? [])];
        found.set(
          id,
          conflicts.filter(({ files }) => files.length > 0),
        );
      }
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

/** For each mission shown, its conflicts with the others. A pair is judged once, and only if it can collide. */
async function conflictsWithRivals(
  project: Project,
  shown: readonly Contender[],
  all: readonly Contender[],
): Promise<Conflict[][]> {
  const pairs = new Map<string, readonly [Footprint, Footprint]>();
  const rivals = shown.map(({ id, attempts, work }) =>
    all
      .filter((other) => other.id !== id && !attempts?.includes(other.id) && canCollide(work, other.work))
      .map((other) => {
        const key = [id, other.id].sort().join();
        pairs.set(key, work.to < other.work.to ? [work, other.work] : [other.work, work]);
        // Branches with different starts also differ by the base's own commits, which is not this pair's doing.
        const isTheirs = (file: string): boolean =>
          work.from === other.work.from || work.files.has(file) === other.work.files.has(file);
        return { id: other.id, key, isTheirs };
      }),
  );
  const known = await conflictsByEdits(project, [...pairs.values()]);
  const filesOf = new Map([...pairs.keys()].map((key, index) => [key, known[index]]));
  const unknown = [...pairs].filter(([key]) => !filesOf.get(key));
  await fewAtOnce(unknown, async ([key, [a, b]]) =>
    filesOf.set(key, await project.history.conflicts(a.to, b.to)),
  );
  return rivals.map((some) =>
    some.map(({ id, key, isTheirs }) => ({ with: id, files: filesOf.get(key)?.filter(isTheirs) ?? [] })),
  );
}
