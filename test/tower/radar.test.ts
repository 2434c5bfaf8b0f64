import assert from 'node:assert/strict';
import { TowerFixture } from '../support/tower';

describe('the conflict radar', () => {
  const conflicts = async (fixture) =>
    (await fixture.must('status')).missions.map((mission) => mission.conflicts);
  const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n';

  it('sees a conflict as soon as both have committed, and not a mere shared file', async () => {
    const fixture = await TowerFixture.create({ 'a.txt': LINES });
    const jobs = [
      await fixture.start(['a.txt']),
      await fixture.start(['a.txt']),
      await fixture.start(['a.txt']),
    ];
    jobs[0].tree.commit({ 'a.txt': LINES.replace('1', 'one') });
    jobs[2].tree.commit({ 'a.txt': LINES.replace('8', 'eight') });
    assert.deepEqual(await conflicts(fixture), [[], [], []]);
    jobs[1].tree.commit({ 'a.txt': LINES.replace('1', 'uno') });
    const files = ['a.txt'];
    assert.deepEqual(await conflicts(fixture), [[{ with: 'M2', files }], [{ with: 'M1', files }], []]);

    await fixture.complete(jobs[0]);
    assert.deepEqual((await fixture.must('merge', { id: 'M1' })).conflicts, [{ with: 'M2', files }]);
    assert.deepEqual(await conflicts(fixture), [[{ with: 'main', files }], [], []]);
    assert.deepEqual(
      jobs.map(({ tree }) => tree.git('status', '--porcelain')),
      ['', '', ''],
    );
  });

  it('sees a file against a folder, and a new file in a renamed folder', async () => {
    const fixture = await TowerFixture.create({ 'old/a.txt': LINES });
    const jobs = [];
    for (const files of [{ x: 'file' }, { 'x/y': 'folder' }, { 'old/b.txt': 'new' }, undefined]) {
      const job = await fixture.start(['**']);
      if (!files) job.tree.git('mv', 'old', 'new');
      job.tree.commit(files ?? {});
      jobs.push(job);
    }
    assert.deepEqual(
      (await conflicts(fixture)).map((found) => found.map((each) => each.with)),
      [['M2'], ['M1'], ['M4'], ['M3']],
    );
  });
});
