// Today's code on repositories that the released code left behind.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Folder } from '../support/repository';
import { filesIn, openSample, sampleFolder } from '../support/stored-sample';
import type { TowerFixture } from '../support/tower';

/** Every byte of the checkout, its git folder and the worktrees. */
function everyByte({ repo }: TowerFixture) {
  const world = dirname(repo.path);
  return Object.fromEntries(filesIn(world).map((name) => [name, readFileSync(join(world, name), 'latin1')]));
}

async function assertReadingChangesNothing(fixture: TowerFixture) {
  const before = everyByte(fixture);
  const { missions } = await fixture.must('status');
  for (const { id } of missions) await fixture.mission(id);
  for (const name of ['roster', 'findings', 'doctor'] as const) await fixture.must(name);
  assert.deepEqual(everyByte(fixture), before);
}

async function worktreeOf(fixture: TowerFixture, id: string) {
  return new Folder((await fixture.mission(id)).worktree.path);
}

async function assertMergedAs(fixture: TowerFixture, id: string, revision: string) {
  const { status, mergedCommit } = await fixture.mission(id);
  assert.deepEqual([status, mergedCommit], ['merged', fixture.repo.git('rev-parse', revision)]);
}

/** For each kind of intent: what shows, once doctor has settled it, that the work is all there. */
const WORK_IS_KEPT: Record<string, (fixture: TowerFixture) => Promise<void>> = {
  async create(fixture) {
    const { tree } = await fixture.spawn('M1', { takeover: true });
    assert.deepEqual([tree.read('a.txt'), tree.git('status', '--porcelain')], ['a\n', '']);
  },
  async remove(fixture) {
    assert.equal((await fixture.mission('M1')).worktree, null);
    await fixture.must('undo', { id: 'M1' });
    const tree = await worktreeOf(fixture, 'M2');
    assert.deepEqual([tree.read('a.txt'), tree.read('unsaved.txt')], ['theirs\n', 'unsaved\n']);
  },
  async rebase(fixture) {
    const tree = await worktreeOf(fixture, 'M1');
    assert.equal(tree.git('status', '--porcelain', '--branch'), '## tower/m1-work');
    assert.deepEqual((await fixture.must('land')).landed, ['M1']);
    assert.deepEqual([fixture.repo.read('a.txt'), fixture.repo.read('b.txt')], ['theirs\n', 'moved\n']);
  },
  async merge(fixture) {
    await assertMergedAs(fixture, 'M1', 'main');
    assert.equal(fixture.repo.read('a.txt'), 'theirs\n');
  },
  async batch(fixture) {
    await assertMergedAs(fixture, 'M1', 'main^');
    await assertMergedAs(fixture, 'M2', 'main');
    assert.deepEqual([fixture.repo.read('a.txt'), fixture.repo.read('b.txt')], ['one\n', 'two\n']);
    assert.doesNotMatch(fixture.repo.git('worktree', 'list'), /landing/);
  },
  async undo(fixture) {
    assert.equal((await fixture.mission('M1')).undoneBy, 'M2');
    const tree = await worktreeOf(fixture, 'M2');
    assert.deepEqual([fixture.repo.read('a.txt'), tree.read('a.txt')], ['a\n', 'theirs\n']);
  },
};

describe('the released state', () => {
  for (const [kind, assertWorkIsKept] of Object.entries(WORK_IS_KEPT)) {
    it(`with a pending ${kind} is read unchanged, and doctor settles it`, async () => {
      const name = `tower-scout-1-pending-${kind}`;
      const fixture = await openSample(name);
      const { repo, stateDir } = fixture;
      const [released, base] = [stateDir.read('state.json'), repo.head()];
      await assertReadingChangesNothing(fixture);
      const details = (await fixture.must('doctor')).problems.map(({ detail }) => detail);
      assert.ok(details.includes(`The ${kind} of M1 was cut short.`), details.join('\n'));

      assert.deepEqual((await fixture.must('doctor', { fix: true })).problems, []);
      assert.deepEqual(
        (await fixture.must('status')).missions.flatMap(({ busy }) => busy ?? []),
        [],
      );
      assert.deepEqual([repo.head(), stateDir.read('state.json.v1')], [base, released]);
      await assertWorkIsKept(fixture);
      assert.deepEqual(
        [repo.git('status', '--porcelain'), repo.read('mine.txt'), repo.read('notes.txt')],
        [' M mine.txt\n?? notes.txt', 'edited\n', 'untracked\n'],
      );
    });
  }

  describe('with blockers', () => {
    const SAMPLE = 'tower-scout-1-blockers';
    const CONFLICT = 'Conflicts with main in a.txt.';
    const LIMIT = 'Reached the limit review.maxRounds (1). A person must set the mission active to go on.';
    const WORKERS_CONFLICT = 'Conflicts with the billing spec';
    const WORKERS_LIMIT = 'Reached the limit of the billing API';
    const blockersOf = async (id: string) => (await fixture.mission(id)).blockers;
    let fixture: TowerFixture;
    beforeEach(async () => (fixture = await openSample(SAMPLE)));

    it('shows each as it was, before and after the first write', async () => {
      const all = () => Promise.all(['M1', 'M2', 'M3', 'M4'].map(blockersOf));
      const stored = [
        [CONFLICT, WORKERS_CONFLICT],
        [WORKERS_CONFLICT],
        [LIMIT, WORKERS_LIMIT],
        [WORKERS_CONFLICT],
      ];
      await assertReadingChangesNothing(fixture);
      assert.deepEqual(await all(), stored);
      await fixture.must('mission', { id: 'M2', note: 'A write' });
      assert.deepEqual(await all(), stored);
      assert.equal(
        fixture.stateDir.read('archive/M4.json'),
        sampleFolder(SAMPLE).read('dsh-tower/archive/M4.json'),
      );
    });

    it("keeps a worker's through a rebase", async () => {
      const { oldTip, newTip } = await fixture.must('rebase', { id: 'M2' });
      assert.notEqual(newTip, oldTip);
      assert.deepEqual(await blockersOf('M2'), [WORKERS_CONFLICT]);
    });

    it("clears only Tower's when the conflict has gone", async () => {
      fixture.repo.commit({ 'a.txt': 'a\n' });
      await fixture.must('rebase', { id: 'M1' });
      assert.deepEqual(await blockersOf('M1'), [WORKERS_CONFLICT]);
    });

    it("clears only Tower's when the conflict is handed to the worker", async () => {
      assert.deepEqual((await fixture.must('rebase', { id: 'M1', resolve: true })).resolving, ['a.txt']);
      assert.deepEqual(await blockersOf('M1'), [WORKERS_CONFLICT]);
    });

    it("replaces only Tower's when the conflict is found again", async () => {
      assert.equal((await fixture.call('rebase', { id: 'M1' })).ok, false);
      assert.deepEqual(await blockersOf('M1'), [WORKERS_CONFLICT, CONFLICT]);
    });

    it("clears only the limit's when a person lifts the limit", async () => {
      await fixture.must('mission', { id: 'M3', status: 'active' });
      assert.deepEqual(await blockersOf('M3'), [WORKERS_LIMIT]);
    });

    it('opens the work of the archived mission again', async () => {
      await fixture.must('undo', { id: 'M4' });
      assert.equal((await worktreeOf(fixture, 'M5')).read('e.txt'), 'e\n');
      assert.deepEqual(await blockersOf('M4'), [WORKERS_CONFLICT]);
    });
  });
});
