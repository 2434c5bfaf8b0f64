import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { EDITOR } from '../../src/tower/model/callers';
import { codesOf, TowerFixture } from '../support/tower';

const REVIEWED = { 'review.requireReview': true };
const FAILING_CHECK = { 'checks.commands': ['test ! -e src/a.txt'] };

/** Each case spoils one thing about a mission that could merge. */
const CASES = {
  'mission-not-completed': { spoil: (fixture, { id }) => fixture.must('mission', { id, status: 'active' }) },
  'tasks-open': { spoil: (fixture, { id }) => fixture.must('mission', { id, taskAdd: 'One more thing' }) },
  'blockers-present': {
    // Adding a blocker also blocks the mission, so this gate fails alone only on an edited state.
    spoil: (fixture) =>
      editState(fixture, (state) => state.missions[0].blockers.push({ setBy: 'person', text: 'No key' })),
  },
  'worktree-missing': { spoil: (_, { tree }) => rmSync(tree.path, { recursive: true }) },
  'branch-missing': { spoil: ({ repo }, { branch }) => repo.git('update-ref', '-d', `refs/heads/${branch}`) },
  'worktree-dirty': { spoil: (_, { tree }) => tree.write({ 'src/new.txt': 'x' }), files: ['src/new.txt'] },
  'stale-base': { spoil: ({ repo }) => repo.commit({ 'other.txt': 'x' }) },
  'nothing-to-merge': { spoil: (_, { tree }) => tree.git('reset', '--hard', 'main') },
  'out-of-scope': { spoil: (_, { tree }) => tree.commit({ 'docs/x.md': 'x' }), files: ['docs/x.md'] },
  'read-only-survey': { draft: { kind: 'survey' }, files: ['src/a.txt'] },
  'base-wrong-branch': { spoil: ({ repo }) => repo.git('switch', '-c', 'elsewhere') },
  'base-dirty': { spoil: ({ repo }) => repo.write({ 'src/a.txt': 'mine' }), files: ['src/a.txt'] },
  'deps-unmerged': { before: (fixture) => fixture.plan(['lib']), draft: { deps: ['M1'] } },
  'no-review': { config: REVIEWED },
  'not-clean': {
    config: REVIEWED,
    spoil: async (fixture, job) => {
      await fixture.review(job.id, { status: 'p2' });
      await fixture.complete(job);
    },
  },
  'review-not-approved': {
    config: REVIEWED,
    spoil: (fixture, { id }) => fixture.review(id, { merge: 'hold' }),
  },
  'tip-moved': {
    config: REVIEWED,
    spoil: async (fixture, { id, tree }) => {
      await fixture.review(id);
      tree.commit({ 'src/b.txt': 'later' });
    },
  },
  'checks-missing': { config: FAILING_CHECK },
  'checks-failed': { config: FAILING_CHECK, spoil: (fixture, { id }) => fixture.call('check', { id }) },
  'approval-required': {
    config: { 'merge.requireApproval': true },
    spoil: (fixture, { id }) => fixture.review(id),
  },
  'worker-busy': {
    spoil: (fixture) =>
      editState(fixture, (state) =>
        Object.assign(state.roster[0], { state: 'running', host: { pid: process.pid, host: 'elsewhere' } }),
      ),
  },
};

function editState(fixture, edit) {
  const state = JSON.parse(fixture.stateDir.read('state.json'));
  edit(state);
  fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
}

describe('gates', () => {
  for (const [code, { config, before, draft, spoil, files }] of Object.entries(CASES)) {
    it(`${code} alone stops a merge`, async () => {
      const fixture = await TowerFixture.create(undefined, config);
      await before?.(fixture);
      const job = await fixture.completed({ 'src/a.txt': 'a' }, ['src'], draft);
      await spoil?.(fixture, job);
      const base = fixture.repo.git('rev-parse', 'main');

      const preflight = await fixture.call('preflight', { id: job.id });
      assert.deepEqual(codesOf(preflight), [code]);
      assert.equal(preflight.ok, false);
      assert.ok(preflight.blockers[0].detail && preflight.blockers[0].remedy);
      assert.deepEqual(preflight.blockers[0].files, files);
      assert.deepEqual(codesOf(await fixture.call('merge', { id: job.id })), [code]);
      assert.equal(fixture.repo.git('rev-parse', 'main'), base);
    });
  }

  it('merges a mission that meets every gate, as a two-parent commit', async () => {
    const config = { ...REVIEWED, 'merge.requireApproval': true, 'checks.commands': ['exit 0'] };
    const fixture = await TowerFixture.create(undefined, config);
    const { id, tree } = await fixture.completed({ 'src/a.txt': 'a' });
    const base = fixture.repo.head();
    assert.deepEqual(await fixture.gates(id), ['no-review', 'checks-missing', 'approval-required']);

    await fixture.must('check', { id });
    await fixture.must('review', { id, status: 'clean', merge: 'merge' }, EDITOR);
    const { mergedCommit } = await fixture.must('merge', { id });
    assert.deepEqual(fixture.parentsOf(mergedCommit), [base, tree.head()]);
    assert.equal(fixture.repo.read('src/a.txt'), 'a');
    assert.equal((await fixture.mission(id)).status, 'merged');
    assert.equal((await fixture.must('merge', { id })).mergedCommit, mergedCommit);
    assert.equal(fixture.repo.head(), mergedCommit);
  });

  it('closes a survey without a commit, however far the base has moved', async () => {
    const fixture = await TowerFixture.create();
    const job = await fixture.start([], { kind: 'survey' });
    await fixture.complete(job);
    const head = fixture.repo.commit({ 'other.txt': 'x' });
    assert.equal((await fixture.must('merge', { id: job.id })).mergedCommit, null);
    assert.equal(fixture.repo.head(), head);
    assert.equal((await fixture.mission(job.id)).status, 'merged');
  });

  it('opens the shared lockfiles to every build', async () => {
    const fixture = await TowerFixture.create();
    const { id } = await fixture.completed({ 'src/a.txt': 'a', 'web/package-lock.json': '{}' }, ['src']);
    assert.deepEqual(await fixture.gates(id), []);
  });

  describe('a review', () => {
    const reviewed = async () => {
      const fixture = await TowerFixture.create(undefined, { ...REVIEWED, 'merge.requireApproval': true });
      const job = await fixture.completed({ 'src/a.txt': 'a' }, ['src']);
      await fixture.must('review', { id: job.id, status: 'clean', merge: 'merge' }, EDITOR);
      return { fixture, ...job };
    };
    const ENDED = ['tip-moved', 'approval-required'];

    it("survives Tower's clean rebases", async () => {
      const { fixture, id } = await reviewed();
      for (const name of ['one', 'two']) {
        fixture.repo.commit({ [name]: name });
        assert.equal((await fixture.must('rebase', { id })).reviewWaived, true);
      }
      assert.deepEqual(await fixture.gates(id), []);
    });

    it('ends with a commit before such a rebase', async () => {
      const { fixture, id, tree } = await reviewed();
      tree.commit({ 'src/b.txt': 'b' });
      fixture.repo.commit({ one: '1' });
      assert.equal((await fixture.must('rebase', { id })).reviewWaived, false);
      assert.deepEqual(await fixture.gates(id), ENDED);
    });

    it('ends with a commit after it', async () => {
      const { fixture, id, tree } = await reviewed();
      fixture.repo.commit({ one: '1' });
      await fixture.must('rebase', { id });
      tree.commit({ 'src/b.txt': 'b' });
      assert.deepEqual(await fixture.gates(id), ENDED);
    });

    it('ends with a rebase by hand', async () => {
      const { fixture, id, tree } = await reviewed();
      fixture.repo.commit({ one: '1' });
      tree.git('rebase', 'main');
      assert.deepEqual(await fixture.gates(id), ENDED);
    });

    it('is bound to the commit that the reviewer was given', async () => {
      const fixture = await TowerFixture.create(undefined, REVIEWED);
      const { id, tree } = await fixture.completed({ 'src/a.txt': 'a' }, ['src']);
      const { worker: reviewer } = await fixture.spawn(id, { role: 'reviewer' });
      tree.commit({ 'src/b.txt': 'slipped in' });
      await fixture.must('review', { status: 'clean', merge: 'merge' }, reviewer);
      assert.deepEqual(await fixture.gates(id), ['tip-moved']);
    });
  });
});
