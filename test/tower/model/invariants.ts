// What must hold after every call, whoever made it and however it ended.
import assert from 'node:assert/strict';
import { CHECKED_OUT } from './base';
import type { Branches } from './branches';
import { changeBetween, editsIn, type Files } from './history';
import { holdsWork, type Landing, type Outcome, refusalsIn } from './outcome';
import { isClosed, type Mission, pathIn, withId, type World } from './world';

type Invariant = (outcome: Outcome, world: World) => void;

const FAULTS = ['tool-internal', 'git-failed', 'state-locked', 'workspace-busy'];

const OF_EVERY_CALL: Record<string, Invariant> = {
  'nothing fails inside Tower'({ result, error }) {
    assert.ok(!FAULTS.includes(error?.code));
    assert.doesNotMatch(JSON.stringify({ result, error }), /operation-failed|repair-failed/);
  },
  'a caller without the right is refused, and changes nothing'({ isAllowed, error, before }, world) {
    if (isAllowed) return;
    assert.equal(error?.code, 'not-authorized');
    assert.equal(world.fixture.stateDir.read('state.json'), before.state);
    assert.deepEqual(world.branches, before.branches);
  },
  'no id is given twice'({ total }, { missions }) {
    assert.equal(new Set(missions.map(({ id }) => id)).size, total);
  },
  'a closed mission stays as it was closed'({ before }, { missions }) {
    for (const { id, status } of before.missions.filter(isClosed)) {
      assert.equal(withId(missions, id).status, status);
    }
  },
  "the user's checkout keeps its branch, its staged edit and its unstaged edit"(_, { user }) {
    assert.deepEqual(user.checkout(), user.checkoutAtFirst);
  },
};

const OF_THE_BASES: Record<string, Invariant> = {
  'a base only moves forward'(_, { bases, history, branches }) {
    for (const { name, tip } of Object.values(bases)) {
      assert.ok(history.lineOf(branches[name].tip).includes(tip), name);
    }
  },
  'a dropped commit never comes back'(_, { bases, history, branches }) {
    const dropped = Object.values(bases).flatMap(({ droppedCommits }) => [...droppedCommits]);
    for (const name of Object.keys(bases)) {
      const held = history.heldBy(branches[name].tip);
      for (const commit of dropped) assert.ok(!held.has(commit), `${name} has ${commit}`);
    }
  },
  'a base gains only what a mission or an undo accounts for'({ unexplained }) {
    assert.deepEqual(unexplained, []);
  },
  // A mission's own edit may: it was landed and dropped, and then an undo asked for it again.
  'dropped content never comes back'({ landings, reverts }, { accounts, history }) {
    for (const { base, commits, mission } of [...landings, ...reverts] as Partial<Landing>[]) {
      for (const edit of commits.flatMap((commit) => editsIn(history.filesAt(commit)))) {
        assert.ok(!base.droppedEdits.has(edit) || accounts[mission?.id]?.edits.has(edit), edit);
      }
    }
  },
  'nothing that fails the check is on a base'(_, { bases, history, branches }) {
    for (const name of Object.keys(bases)) {
      assert.doesNotMatch(Object.keys(history.filesAt(branches[name].tip)).join(), /broken/);
    }
  },
  'merge.requireCheckout keeps the other base still'(_, { bases, settings, branches }) {
    if (!settings.merge.requireCheckout) return;
    for (const { name, tip } of Object.values(bases)) {
      if (name !== CHECKED_OUT) assert.equal(branches[name].tip, tip);
    }
  },
  'nothing else is refused for where the user stands': ofEachRefusal(
    'base-wrong-branch',
    (mission, world) => {
      assert.ok(world.settings.merge.requireCheckout && world.baseOf(mission).name !== CHECKED_OUT);
    },
  ),
  "an undo takes out only its mission's edits"({ id, reverts }, { accounts, history }) {
    for (const { base, before, after } of reverts) {
      assert.equal(base.name, accounts[id].base);
      for (const edit of editsIn(history.change(after, before))) {
        assert.ok(accounts[id].edits.has(edit), edit);
      }
    }
  },
};

const OF_THE_WORK: Record<string, Invariant> = {
  'a branch changes only what was edited for its mission'(_, world) {
    for (const mission of world.open) {
      for (const edit of editsIn(world.branchOf(mission)?.work ?? {})) {
        assert.ok(world.accounts[mission.id].edits.has(edit), `${mission.id} has ${edit}`);
      }
    }
  },
  'Tower shows just that as its work, and no dropped commit'({ operation, id, result }, world) {
    const mission = withId(world.open, id);
    if (!['diff', 'preflight'].includes(operation) || !result || !mission?.worktree) return;
    const { work } = world.branchOf(mission);
    assert.deepEqual((result.files ?? result.changedFiles).toSorted(), Object.keys(work).sort());
    for (const { commit } of result.commits ?? []) {
      assert.ok(!world.reader.isOfABase(commit), commit);
    }
  },
  'a mission is merged without a commit only if its base has its work'({ reconciled, before }, world) {
    for (const mission of reconciled) {
      const files = world.history.filesAt(world.branches[world.baseOf(mission).name].tip);
      assert.ok(holdsWork(files, world.branchOf(mission, before.branches)), mission.id);
    }
  },
  'a mission waits only for one that it needs, or that has changed one of its files': ofEachRefusal(
    'deps-unmerged',
    (mission, world, { before }) => {
      const holdsItUp = (other: Mission) =>
        world.accounts[mission.id].needs.includes(other.id) ||
        overlap(mission, other, before.branches, world);
      assert.ok(before.missions.some((other) => other !== mission && !isClosed(other) && holdsItUp(other)));
    },
  ),
};

const OF_EACH_LANDING: Record<string, Invariant> = {
  'a landed mission was completed and unblocked': ofEachLanding(({ mission: { status, blockers } }) => {
    assert.deepEqual([status, blockers], ['completed', []]);
  }),
  'it lands on its own base': ofEachLanding(({ base, mission }, world) => {
    assert.equal(base.name, world.baseOf(mission).name);
  }),
  'the missions that it needs closed before it': ofEachLanding((landing, world, outcome) => {
    for (const dep of world.accounts[landing.mission.id].needs) {
      assert.ok(closedBefore(landing, dep, world, outcome), dep);
    }
  }),
  'so did an earlier one that has changed one of its files': ofEachLanding((landing, world, outcome) => {
    const { missions, branches } = outcome.before;
    for (const dep of landing.mission.orderDeps.filter((id) => !closedBefore(landing, id, world, outcome))) {
      assert.ok(!overlap(landing.mission, withId(missions, dep), branches, world), dep);
    }
  }),
  'it adds exactly its work to the base': ofEachLanding((landing, world) => {
    assertAdds(landing, landing.branch.work, world);
  }),
  'it overwrites nothing that its branch has not seen': ofEachLanding(
    ({ before, after, branch }, { history }) => {
      const seen = history.filesAt(branch.footing);
      for (const path of Object.keys(history.change(before, after))) {
        assert.equal(history.filesAt(before)[path], seen[path], path);
      }
    },
  ),
  'it stays in its scope': ofEachLanding(({ before, after, mission }, { history }) => {
    for (const path of Object.keys(history.change(before, after))) {
      assert.ok(mission.scope.includes(path.split('/')[0]), path);
    }
  }),
  'it is what was approved': ofEachLanding((landing, world) => {
    if (!world.settings.review.requireReview) return;
    const { approved } = world.accounts[landing.mission.id];
    assert.ok(approved, 'nothing is approved');
    assertAdds(landing, approved, world);
  }),
  'its commits have the shape of the strategy': ofEachLanding(({ before, commits, branch }, world) => {
    const { history } = world;
    const { strategy } = world.settings.merge;
    const parentCounts = (line: string[]) => line.map((commit) => history.parentsOf(commit).length);
    const changeOf = (commit: string) => history.change(history.parentsOf(commit)[0], commit);
    if (strategy === 'merge') {
      assert.deepEqual(parentCounts(commits), [2]);
      // The branch itself is merged, unless that could bring in commits which are not the mission's.
      if (history.heldBy(before).has(branch.footing) && !branch.hasMerged) {
        assert.equal(history.parentsOf(commits[0])[1], branch.tip);
      }
    } else if (strategy === 'squash' || branch.hasMerged) assert.deepEqual(parentCounts(commits), [1]);
    else {
      assert.deepEqual(parentCounts(commits), parentCounts(branch.commits));
      assert.deepEqual(commits.map(changeOf), branch.commits.toReversed().map(changeOf));
    }
  }),
};

export const INVARIANTS = { ...OF_EVERY_CALL, ...OF_THE_BASES, ...OF_THE_WORK, ...OF_EACH_LANDING };

function ofEachLanding(check: (landing: Landing, world: World, outcome: Outcome) => void): Invariant {
  return (outcome, world) => outcome.landings.forEach((landing) => check(landing, world, outcome));
}

/** The check is given each mission that was refused with this code, as it was before the call. */
function ofEachRefusal(
  code: string,
  check: (mission: Mission, world: World, outcome: Outcome) => void,
): Invariant {
  return (outcome, world) => {
    for (const { id, codes } of refusalsIn(outcome)) {
      if (codes.includes(code)) check(withId(outcome.before.missions, id), world, outcome);
    }
  };
}

function assertAdds({ before, after }: Landing, work: Files, { history }: World) {
  assert.deepEqual(changeBetween({ ...history.filesAt(before), ...work }, history.filesAt(after)), {});
}

/** Landings on different bases have no order that the repository shows. */
function closedBefore(landing: Landing, id: string, { missions }: World, { landings }: Outcome) {
  const later = landings.slice(landings.indexOf(landing)).filter(({ base }) => base === landing.base);
  return isClosed(withId(missions, id)) && !later.some(({ mission }) => mission.id === id);
}

/** Whether two missions on one base have changed the same file, committed or not. */
function overlap(one: Mission, other: Mission, branches: Branches, world: World) {
  if (!one.worktree || !other.worktree || world.baseOf(one) !== world.baseOf(other)) return false;
  const [ours, theirs] = [one, other].map((mission) => [
    ...Object.keys(world.branchOf(mission, branches).work),
    ...world.uncommittedIn(mission).map(pathIn),
  ]);
  return ours.some((path) => theirs.includes(path));
}
