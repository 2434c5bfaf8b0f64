// What must hold after every call, whoever made it and however it ended.
import assert from 'node:assert/strict';
import { isClosed, type Mission, type World } from './world';

/** A commit that the base gained. `tip` is its second parent. */
export interface Gained {
  commit: string;
  parent: string;
  tip?: string;
}

/** One call, and what it changed. The world already holds the missions as they are after it. */
export interface Outcome {
  isAllowed: boolean;
  result?: object;
  error?: { code: string };
  before: { missions: Mission[]; state: string; base: string };
  /** How many missions Tower says that there are. */
  total: number;
  gained: Gained[];
  /** Those of `gained` that are not an undo's revert. */
  merges: Gained[];
}

const FAULTS = ['tool-internal', 'git-failed', 'state-locked', 'workspace-busy'];

export const INVARIANTS: Record<string, (outcome: Outcome, world: World) => void> = {
  'nothing fails inside Tower'({ result, error }) {
    assert.ok(!FAULTS.includes(error?.code));
    assert.doesNotMatch(JSON.stringify({ result, error }), /operation-failed|repair-failed/);
  },
  'a caller without the right is refused, and changes nothing'({ isAllowed, error, before }, { fixture }) {
    if (isAllowed) return;
    assert.equal(error?.code, 'not-authorized');
    assert.equal(fixture.stateDir.read('state.json'), before.state);
  },
  'no id is given twice'({ total }, { missions }) {
    assert.equal(new Set(missions.map(({ id }) => id)).size, total);
  },
  'a closed mission stays as it was closed'({ before }, { missions }) {
    for (const { id, status } of before.missions.filter(isClosed)) {
      assert.equal(withId(missions, id).status, status);
    }
  },
  'the base only moves forward'({ before, gained }) {
    gained.forEach(({ parent }, index) => assert.equal(parent, gained[index - 1]?.commit ?? before.base));
  },
  "the user's checkout keeps its branch and its edit"(_, { repo }) {
    assert.equal(repo.git('status', '--porcelain', '--branch'), '## main\n M README.md');
  },
  'nothing that fails the check is merged'({ merges }, { repo }) {
    if (merges.length > 0) assert.doesNotMatch(repo.git('ls-files'), /broken/);
  },
  'a merged mission was completed and unblocked': ofEachMerge((_, { status, blockers }) => {
    assert.deepEqual([status, blockers], ['completed', []]);
  }),
  'its dependencies are closed': ofEachMerge((_, { deps }, { missions }) => {
    for (const dep of deps) assert.ok(isClosed(withId(missions, dep)), dep);
  }),
  'its merge holds exactly its branch': ofEachMerge(({ commit, parent, tip }, _, { repo }) => {
    assert.equal(
      repo.git('merge-tree', '--write-tree', parent, tip),
      repo.git('rev-parse', `${commit}^{tree}`),
    );
  }),
  'its merge stays in its scope': ofEachMerge(({ commit, parent }, { scope }, { repo }) => {
    const files = repo.git('diff', '--name-only', '--no-renames', parent, commit).split('\n').filter(Boolean);
    for (const file of files) assert.ok(scope.includes(file.split('/')[0]), file);
  }),
  'what is merged is what was approved': ofEachMerge(({ parent, tip }, { id }, world) => {
    if (world.requireReview) assert.equal(world.changeOf(parent, tip), world.approved.get(id));
  }),
};

/** The check is given each merge with its mission, as that was before the call. */
function ofEachMerge(check: (merge: Gained, mission: Mission, world: World) => void) {
  return ({ merges, before }: Outcome, world: World) => {
    for (const merge of merges) {
      const merged = world.missions.find(({ mergedCommit }) => mergedCommit === merge.commit);
      assert.ok(merged, `no mission accounts for ${merge.commit}`);
      check(merge, withId(before.missions, merged.id), world);
    }
  };
}

function withId(missions: Mission[], id: string) {
  return missions.find((mission) => mission.id === id);
}
