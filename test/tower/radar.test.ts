import assert from 'node:assert/strict';
import { Yard } from '../support/tower';

describe('the conflict radar', () => {
  const conflicts = async (yard) => (await yard.must('status')).missions.map((mission) => mission.conflicts);
  const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n';

  it('sees a conflict as soon as both have committed, and not a mere shared file', async () => {
    const yard = await Yard.create({ 'a.txt': LINES });
    const jobs = [await yard.start(['a.txt']), await yard.start(['a.txt']), await yard.start(['a.txt'])];
    jobs[0].tree.commit({ 'a.txt': LINES.replace('1', 'one') });
    jobs[2].tree.commit({ 'a.txt': LINES.replace('8', 'eight') });
    assert.deepEqual(await conflicts(yard), [[], [], []]);
    jobs[1].tree.commit({ 'a.txt': LINES.replace('1', 'uno') });
    const files = ['a.txt'];
    assert.deepEqual(await conflicts(yard), [[{ with: 'M2', files }], [{ with: 'M1', files }], []]);

    await yard.complete(jobs[0]);
    assert.deepEqual((await yard.must('merge', { id: 'M1' })).conflicts, [{ with: 'M2', files }]);
    assert.deepEqual(await conflicts(yard), [[{ with: 'main', files }], [], []]);
    assert.deepEqual(
      jobs.map(({ tree }) => tree.git('status', '--porcelain')),
      ['', '', ''],
    );
  });

  it('sees a file against a folder, and a new file in a renamed folder', async () => {
    const yard = await Yard.create({ 'old/a.txt': LINES });
    const jobs = [];
    for (const files of [{ x: 'file' }, { 'x/y': 'folder' }, { 'old/b.txt': 'new' }, undefined]) {
      const job = await yard.start(['**']);
      if (!files) job.tree.git('mv', 'old', 'new');
      job.tree.commit(files ?? {});
      jobs.push(job);
    }
    assert.deepEqual(
      (await conflicts(yard)).map((found) => found.map((each) => each.with)),
      [['M2'], ['M1'], ['M4'], ['M3']],
    );
  });
});
