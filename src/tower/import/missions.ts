import { freePort } from '../../platform/ports';
import type { Worktree } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import type { Project } from '../runtime/context';
import { type ConvertedMission, convertMission } from './mission';
import type { TheirRecords } from './read';
import type { TheirMission } from './their-format';
import { locateWorktree } from './worktree';

/** Asks git about every mission of dsh-tower's, and converts each. They come in the order of their ids. */
export async function convertMissions(
  project: Project,
  records: TheirRecords,
  base: string,
): Promise<ConvertedMission[]> {
  const { history } = project;
  const missions = records.missions.toSorted((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
  const tips = await history.tips([base, ...missions.flatMap(({ worktree }) => worktree?.branch ?? [])]);
  const parents = await history.parentsOf(missions.flatMap(({ mergedCommit }) => mergedCommit ?? []));
  const baseTip = tips.get(base);
  const baseFiles = new Set(baseTip ? await history.files(baseTip.tree) : []);
  const known = new Set([...missions.map(({ id }) => id), ...records.lostIds]);
  const ports = new Set<number>();

  async function worktreeOf(theirs: TheirMission, hasBranch: boolean): Promise<Worktree | null> {
    const { id, worktree, worktreeRemovedAt } = theirs;
    // The work of an open mission is on its branch, from which doctor brings a removed worktree back.
    if (!worktree || (worktreeRemovedAt && !(isOpen(theirs) && hasBranch))) return null;
    const port = await freePort(ports);
    ports.add(port);
    const { branch, baseCommit } = worktree;
    return { ...(await locateWorktree(project, id, worktree)), branch, baseCommit, port, setup: 'done' };
  }

  const converted: ConvertedMission[] = [];
  for (const theirs of missions) {
    const tip = theirs.worktree ? tips.get(theirs.worktree.branch) : undefined;
    const files =
      tip && isOpen(theirs) ? new Set([...baseFiles, ...(await history.files(tip.tree))]) : baseFiles;
    converted.push(
      convertMission(theirs, {
        version: records.schemaVersion,
        worktree: await worktreeOf(theirs, tip !== undefined),
        tip: tip?.commit,
        mergeParents: parents.get(theirs.mergedCommit ?? '') ?? [],
        files,
        unknownDeps: theirs.deps.filter((dep) => !known.has(dep)),
      }),
    );
  }
  return converted;
}
