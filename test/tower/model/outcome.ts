// Works out from the repository what a call did.
import type { Base } from './base';
import type { Branch, Branches } from './branches';
import type { Files } from './history';
import { type Mission, withId, type World } from './world';

/** How things stood before a call. */
export interface Before {
  missions: Mission[];
  branches: Branches;
  state: string;
}

/** The commits that a base gained for one mission, or for one undo. */
export interface Move {
  base: Base;
  before: string;
  after: string;
  /** In the line of first parents, oldest first. */
  commits: string[];
}

export interface Landing extends Move {
  /** As it was before the call. */
  mission: Mission;
  /** Likewise. */
  branch: Branch;
}

export interface Changes {
  /** In order, on each base. */
  landings: Landing[];
  reverts: Move[];
  /** Commits that are neither. */
  unexplained: string[];
  /** The missions that are now merged although no commit was made for them, as they were before the call. */
  reconciled: Mission[];
}

/** One call, and what it changed. The world holds the missions and branches as they are after it, and its bases as before. */
export interface Outcome extends Changes {
  operation: string;
  /** The mission that was picked for the step. */
  id?: string;
  isAllowed: boolean;
  result?: Answer;
  error?: { code: string };
  before: Before;
  /** How many missions Tower says that there are. */
  total: number;
}

interface Refusal {
  blockers?: { code: string }[];
}

/** The fields of any operation's result that the model reads. */
export interface Answer extends Refusal {
  ok: boolean;
  failed?: (Refusal & { missionId: string })[];
  revertCommit?: string;
  files?: string[];
  commits?: { commit: string }[];
  changedFiles?: string[];
}

export function findChanges(world: World, before: Before, revertCommit?: string): Changes {
  const { history, missions, branches } = world;
  const merged = before.missions.filter(
    ({ id, status }) => status !== 'merged' && withId(missions, id).status === 'merged',
  );
  const landings: Landing[] = [];
  const reverts: Move[] = [];
  const unexplained: string[] = [];
  for (const base of Object.values(world.bases)) {
    const held = history.heldBy(base.tip);
    const gained = history.lineOf(branches[base.name].tip).filter((commit) => !held.has(commit));
    let commits: string[] = [];
    for (const after of gained.reverse()) {
      commits.push(after);
      const move = { base, before: history.parentsOf(commits[0])[0], after, commits };
      // One that is reconciled names the base's tip too, which may be what another has just landed.
      const mission = merged.find(
        (each) =>
          withId(missions, each.id).mergedCommit === after &&
          !holdsWork(history.filesAt(move.before), world.branchOf(each, before.branches)),
      );
      if (mission) landings.push({ ...move, mission, branch: world.branchOf(mission, before.branches) });
      else if (after === revertCommit) reverts.push(move);
      else continue;
      commits = [];
    }
    unexplained.push(...commits);
  }
  const reconciled = merged.filter((each) => !landings.some(({ mission }) => mission === each));
  return { landings, reverts, unexplained, reconciled };
}

export function holdsWork(files: Files, { work }: Branch) {
  return Object.entries(work).every(([path, content]) => files[path] === content);
}

/** Each mission that the call refused, with the codes of its blockers. */
export function refusalsIn({ id, result }: Pick<Outcome, 'id' | 'result'>) {
  const refusals = result?.failed ?? [{ missionId: id, blockers: result?.blockers }];
  return refusals.flatMap(({ missionId, blockers = [] }) =>
    blockers.length > 0 ? { id: missionId, codes: blockers.map(({ code }) => code) } : [],
  );
}
