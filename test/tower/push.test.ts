import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe('pushing for a pull request', () => {
  async function withRemote() {
    const fixture = await TowerFixture.create();
    const remote = new Folder(scratchFolder());
    remote.git('init', '--bare');
    fixture.repo.git('remote', 'add', 'origin', remote.path);
    return { fixture, remote, ...(await fixture.completed({ 'a.txt': 'theirs\n' })) };
  }

  it('pushes only what passes, and never over the commits of others', async () => {
    const { fixture, remote, id, branch, tree } = await withRemote();
    await fixture.must('push', { id });
    fixture.repo.commit({ 'b.txt': 'b' });
    assert.deepEqual(codesOf(await fixture.call('push', { id })), ['stale-base']);
    await fixture.must('rebase', { id });
    await fixture.must('push', { id });
    assert.equal(remote.git('rev-parse', branch), tree.head());

    const theirs = fixture.repo.git('commit-tree', '-m', 'Suggestion', '-p', branch, `${branch}^{tree}`);
    fixture.repo.git('push', 'origin', `${theirs}:refs/heads/${branch}`);
    tree.commit({ 'a.txt': 'more\n' });
    await failsWith(fixture.call('push', { id }), 'git-failed');
    assert.equal(remote.git('rev-parse', branch), theirs);
  });

  it('is reconciled by the host once the base holds the squash, even if it has built on it', async () => {
    const { fixture, id, branch } = await withRemote();
    await fixture.must('push', { id });
    fixture.repo.git('merge', '--squash', branch);
    const squash = fixture.repo.commit({});
    fixture.repo.commit({ 'a.txt': 'built upon\n' });
    const host = await fixture.tower.host({ runtimes: {}, mcpUrl: '' });
    try {
      await eventually('the reconciliation', async () => (await fixture.mission(id)).status === 'merged');
    } finally {
      await host.stop();
    }
    assert.equal((await fixture.mission(id)).mergedCommit, squash);
  });
});
