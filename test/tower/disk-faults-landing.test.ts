import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { survivesEveryFault } from './disk-faults';

const USERS_EDIT = { 'src/b.txt': 'WORK of the user' };

describe('a failing disk, while the base moves', () => {
  survivesEveryFault('land', async (prepared) => {
    prepared.configure({ 'checks.commands': ['test -f src/new.txt'] });
    const { id } = await prepared.completed({ 'src/a.txt': 'WORK edited', 'src/new.txt': 'WORK added' });
    prepared.repo.commit({ 'other.txt': 'WORK on the base' });
    prepared.repo.write(USERS_EDIT);
    return {
      work: ['WORK edited', 'WORK added', 'WORK on the base', 'WORK of the user'],
      run: (fixture) => fixture.call('land'),
      async finish(fixture) {
        // A check that could not write has failed, which sends the mission back to its worker.
        if ((await fixture.mission(id)).status === 'active') {
          await fixture.complete({ worker: await fixture.tower.callerNamed('worker-m1') });
        }
        await fixture.must('land');
        const { repo } = fixture;
        assert.deepEqual(
          [(await fixture.mission(id)).status, repo.read('src/new.txt'), repo.git('status', '--short')],
          ['merged', 'WORK added', ' M src/b.txt'],
        );
      },
    };
  });

  survivesEveryFault('undo', async (prepared) => {
    const { id } = await prepared.completed({ 'src/a.txt': 'WORK edited' });
    await prepared.must('land');
    await prepared.must('teardown');
    prepared.repo.write(USERS_EDIT);
    return {
      work: ['WORK edited', 'WORK of the user'],
      run: (fixture) => fixture.call('undo', { missionId: id }),
      async finish(fixture) {
        if ((await fixture.must('status')).total === 1) await fixture.must('undo', { missionId: id });
        const { status, worktree } = await fixture.mission('M2');
        const { repo } = fixture;
        assert.deepEqual(
          [
            status,
            new Folder(worktree.path).read('src/a.txt'),
            repo.read('src/a.txt'),
            repo.git('status', '--short'),
          ],
          ['active', 'WORK edited', 'a\n', ' M src/b.txt'],
        );
      },
    };
  });
});
