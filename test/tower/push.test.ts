import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, Yard } from '../support/tower';

describe('pushing for a pull request', () => {
  async function withRemote() {
    const yard = await Yard.create();
    const remote = new Folder(scratchFolder());
    remote.git('init', '--bare');
    yard.repo.git('remote', 'add', 'origin', remote.path);
    return { yard, remote, ...(await yard.completed({ 'a.txt': 'theirs\n' })) };
  }

  it('pushes only what passes, and never over the commits of others', async () => {
    const { yard, remote, id, branch, tree } = await withRemote();
    await yard.must('push', { id });
    yard.repo.commit({ 'b.txt': 'b' });
    assert.deepEqual(codesOf(await yard.call('push', { id })), ['stale-base']);
    await yard.must('rebase', { id });
    await yard.must('push', { id });
    assert.equal(remote.git('rev-parse', branch), tree.head());

    const theirs = yard.repo.git('commit-tree', '-m', 'Suggestion', '-p', branch, `${branch}^{tree}`);
    yard.repo.git('push', 'origin', `${theirs}:refs/heads/${branch}`);
    tree.commit({ 'a.txt': 'more\n' });
    await failsWith(yard.call('push', { id }), 'git-failed');
    assert.equal(remote.git('rev-parse', branch), theirs);
  });

  it('is reconciled by the host once the base holds the squash, even if it has built on it', async () => {
    const { yard, id, branch } = await withRemote();
    await yard.must('push', { id });
    yard.repo.git('merge', '--squash', branch);
    const squash = yard.repo.commit({});
    yard.repo.commit({ 'a.txt': 'built upon\n' });
    const host = await yard.tower.host({ runtimes: {}, mcpUrl: '' });
    try {
      await eventually('the reconciliation', async () => (await yard.mission(id)).status === 'merged');
    } finally {
      await host.stop();
    }
    assert.equal((await yard.mission(id)).mergedCommit, squash);
  });
});
