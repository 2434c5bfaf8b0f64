import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { survivesEveryFault } from './disk-faults';

describe('a failing disk, while work is done', () => {
  survivesEveryFault('spawn', async (prepared) => {
    prepared.repo.git('switch', '--create', 'started');
    prepared.repo.commit({ 'src/a.txt': 'WORK on a branch' });
    prepared.repo.git('switch', 'main');
    const missionId = await prepared.plan(['src'], { from: 'started' });
    const run = (fixture) => fixture.call('spawn', { missionId, runtime: 'manual' });
    return {
      work: ['WORK on a branch'],
      run,
      async finish(fixture) {
        if ((await fixture.mission(missionId)).status === 'planned') await run(fixture);
        const { status, worktree } = await fixture.mission(missionId);
        const tree = new Folder(worktree.path);
        assert.deepEqual(
          [status, tree.read('src/a.txt'), tree.git('status', '--short')],
          ['active', 'WORK on a branch', ''],
        );
      },
    };
  });

  survivesEveryFault('commit', async (prepared) => {
    const { tree, worker, branch } = await prepared.start(['src']);
    tree.write({ 'src/a.txt': 'WORK edited', 'src/new.txt': 'WORK added' });
    const run = (fixture) => fixture.call('commit', { message: 'Work' }, worker);
    return {
      work: ['WORK edited', 'WORK added'],
      run,
      async finish(fixture) {
        if (tree.git('status', '--short') !== '') await run(fixture);
        assert.equal(tree.git('diff', '--name-only', 'main', branch), 'src/a.txt\nsrc/new.txt');
      },
    };
  });

  survivesEveryFault('discard', async (prepared) => {
    const { id, tree } = await prepared.start(['src']);
    tree.write({ 'src/a.txt': 'WORK staged' });
    tree.git('add', '.');
    tree.write({ 'src/a.txt': 'WORK edited', 'src/new/file.txt': 'WORK added' });
    const run = (fixture) => fixture.call('discard', { missionId: id, paths: ['.'] });
    return {
      work: ['WORK edited', 'WORK added'],
      run,
      async finish(fixture) {
        await run(fixture);
        assert.deepEqual([tree.git('status', '--short'), tree.read('src/a.txt')], ['', 'a\n']);
        assert.match(tree.git('log', '--all', '-m', '--patch'), /WORK staged/);
      },
    };
  });
});
