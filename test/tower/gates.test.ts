import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { EDITOR } from '../../src/tower/callers';
import { codesOf, Yard } from '../support/tower';

const REVIEWED = { 'review.requireReview': true };
const FAILING_CHECK = { 'checks.commands': ['exit 3'] };

/** Each case spoils one thing about a mission that could merge. */
const CASES = {
  'mission-not-completed': { spoil: (yard, { id }) => yard.must('mission', { id, status: 'active' }) },
  'tasks-open': { spoil: (yard, { id }) => yard.must('mission', { id, taskAdd: 'One more thing' }) },
  'blockers-present': {
    // Adding a blocker also blocks the mission, so this gate fails alone only on an edited state.
    spoil: (yard) => editState(yard, (state) => state.missions[0].blockers.push('No key')),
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
  'deps-unmerged': { before: (yard) => yard.plan(['lib']), draft: { deps: ['M1'] } },
  'no-review': { config: REVIEWED },
  'not-clean': {
    config: REVIEWED,
    spoil: async (yard, job) => {
      await yard.review(job.id, { status: 'p2' });
      await yard.complete(job);
    },
  },
  'review-not-approved': { config: REVIEWED, spoil: (yard, { id }) => yard.review(id, { merge: 'hold' }) },
  'tip-moved': {
    config: REVIEWED,
    spoil: async (yard, { id, tree }) => {
      await yard.review(id);
      tree.commit({ 'src/b.txt': 'later' });
    },
  },
  'checks-missing': { config: FAILING_CHECK },
  'checks-failed': { config: FAILING_CHECK, spoil: (yard, { id }) => yard.call('check', { id }) },
  'approval-required': {
    config: { 'merge.requireApproval': true },
    spoil: (yard, { id }) => yard.review(id),
  },
  'worker-busy': {
    spoil: (yard) =>
      editState(yard, (state) =>
        Object.assign(state.roster[0], { state: 'running', host: { pid: process.pid, host: 'elsewhere' } }),
      ),
  },
};

function editState(yard, edit) {
  const state = JSON.parse(yard.stateDir.read('state.json'));
  edit(state);
  yard.stateDir.write({ 'state.json': JSON.stringify(state) });
}

describe('gates', () => {
  for (const [code, { config, before, draft, spoil, files }] of Object.entries(CASES)) {
    it(`${code} alone stops a merge`, async () => {
      const yard = await Yard.create(undefined, config);
      await before?.(yard);
      const job = await yard.completed({ 'src/a.txt': 'a' }, ['src'], draft);
      await spoil?.(yard, job);
      const base = yard.repo.git('rev-parse', 'main');

      const preflight = await yard.call('preflight', { id: job.id });
      assert.deepEqual(codesOf(preflight), [code]);
      assert.equal(preflight.ok, false);
      assert.ok(preflight.blockers[0].detail && preflight.blockers[0].remedy);
      assert.deepEqual(preflight.blockers[0].files, files);
      assert.deepEqual(codesOf(await yard.call('merge', { id: job.id })), [code]);
      assert.equal(yard.repo.git('rev-parse', 'main'), base);
    });
  }

  it('merges a mission that meets every gate, as a two-parent commit', async () => {
    const config = { ...REVIEWED, 'merge.requireApproval': true, 'checks.commands': ['exit 0'] };
    const yard = await Yard.create(undefined, config);
    const { id, tree } = await yard.completed({ 'src/a.txt': 'a' });
    const base = yard.repo.head();
    assert.deepEqual(await yard.gates(id), ['no-review', 'checks-missing', 'approval-required']);

    await yard.must('check', { id });
    await yard.must('review', { id, status: 'clean', merge: 'merge' }, EDITOR);
    const { mergedCommit } = await yard.must('merge', { id });
    assert.deepEqual(yard.parentsOf(mergedCommit), [base, tree.head()]);
    assert.equal(yard.repo.read('src/a.txt'), 'a');
    assert.equal((await yard.mission(id)).status, 'merged');
    assert.equal((await yard.must('merge', { id })).mergedCommit, mergedCommit);
    assert.equal(yard.repo.head(), mergedCommit);
  });

  it('closes a survey without a commit, however far the base has moved', async () => {
    const yard = await Yard.create();
    const job = await yard.start([], { kind: 'survey' });
    await yard.complete(job);
    const head = yard.repo.commit({ 'other.txt': 'x' });
    assert.equal((await yard.must('merge', { id: job.id })).mergedCommit, null);
    assert.equal(yard.repo.head(), head);
    assert.equal((await yard.mission(job.id)).status, 'merged');
  });

  it('opens the shared lockfiles to every build', async () => {
    const yard = await Yard.create();
    const { id } = await yard.completed({ 'src/a.txt': 'a', 'web/package-lock.json': '{}' }, ['src']);
    assert.deepEqual(await yard.gates(id), []);
  });

  describe('a review', () => {
    const reviewed = async () => {
      const yard = await Yard.create(undefined, { ...REVIEWED, 'merge.requireApproval': true });
      const job = await yard.completed({ 'src/a.txt': 'a' }, ['src']);
      await yard.must('review', { id: job.id, status: 'clean', merge: 'merge' }, EDITOR);
      return { yard, ...job };
    };
    const ENDED = ['tip-moved', 'approval-required'];

    it("survives Tower's clean rebases", async () => {
      const { yard, id } = await reviewed();
      for (const name of ['one', 'two']) {
        yard.repo.commit({ [name]: name });
        assert.equal((await yard.must('rebase', { id })).reviewWaived, true);
      }
      assert.deepEqual(await yard.gates(id), []);
    });

    it('ends with a commit before such a rebase', async () => {
      const { yard, id, tree } = await reviewed();
      tree.commit({ 'src/b.txt': 'b' });
      yard.repo.commit({ one: '1' });
      assert.equal((await yard.must('rebase', { id })).reviewWaived, false);
      assert.deepEqual(await yard.gates(id), ENDED);
    });

    it('ends with a commit after it', async () => {
      const { yard, id, tree } = await reviewed();
      yard.repo.commit({ one: '1' });
      await yard.must('rebase', { id });
      tree.commit({ 'src/b.txt': 'b' });
      assert.deepEqual(await yard.gates(id), ENDED);
    });

    it('ends with a rebase by hand', async () => {
      const { yard, id, tree } = await reviewed();
      yard.repo.commit({ one: '1' });
      tree.git('rebase', 'main');
      assert.deepEqual(await yard.gates(id), ENDED);
    });

    it('is bound to the commit that the reviewer was given', async () => {
      const yard = await Yard.create(undefined, REVIEWED);
      const { id, tree } = await yard.completed({ 'src/a.txt': 'a' }, ['src']);
      const { worker: reviewer } = await yard.spawn(id, { role: 'reviewer' });
      tree.commit({ 'src/b.txt': 'slipped in' });
      await yard.must('review', { status: 'clean', merge: 'merge' }, reviewer);
      assert.deepEqual(await yard.gates(id), ['tip-moved']);
    });
  });
});
