import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Folder } from '../support/repository';
import { survivesEveryFault } from './disk-faults';

describe('a failing disk, while a worktree is removed', () => {
  survivesEveryFault('teardown', async (prepared) => {
    const { id, tree } = await prepared.start(['src']);
    tree.commit({ 'src/a.txt': 'WORK committed' });
    tree.git('switch', '--detach');
    tree.commit({ 'src/a.txt': 'WORK left behind' });
    tree.git('switch', '-');
    tree.write({ 'src/b.txt': 'WORK edited', 'src/new.txt': 'WORK added', 'out/built': 'ignored' });
    await prepared.abandon(id);
    const run = (fixture) => fixture.call('teardown', { force: true });
    return {
      work: ['WORK committed', 'WORK edited', 'WORK added'],
      run,
      async finish(fixture) {
        await run(fixture);
        assert.deepEqual(readdirSync(dirname(tree.path)), []);
        assert.match(fixture.repo.git('log', '--all', '--patch'), /WORK left behind/);
        const back = new Folder((await fixture.must('undo', { missionId: id })).mission.worktree.path);
        assert.deepEqual(
          ['a', 'b', 'new'].map((name) => back.read(`src/${name}.txt`)),
          ['WORK committed', 'WORK edited', 'WORK added'],
        );
      },
    };
  });
});
