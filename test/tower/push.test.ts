import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { addOrigin, stubbornServer } from '../support/origin';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe('pushing for a pull request', () => {
  async function withRemote(files: Record<string, string> = { 'a.txt': 'theirs\n' }) {
    const fixture = await TowerFixture.create();
    const remote = addOrigin(fixture.repo);
    return { fixture, ...remote, ...(await fixture.completed(files, ['**'])) };
  }
  const refsOf = (folder: Folder) => folder.git('for-each-ref', '--format=%(refname)').split('\n');

  it("replaces only its own last push, and goes on once a teammate's commit is merged in", async () => {
    const { fixture, origin, teammate, id, branch, tree } = await withRemote();
    const catchUp = async (name: string) => {
      teammate({ [name]: name });
      await fixture.must('sync');
      assert.deepEqual(codesOf(await fixture.call('push', { id })), ['stale-base']);
      await fixture.must('rebase', { id });
    };
    await fixture.must('push', { id });
    await catchUp('b.txt');
    await fixture.must('push', { id });
    assert.equal(origin.git('rev-parse', branch), tree.head());

    const theirs = teammate({ 'suggestion.txt': 'better' }, branch);
    await failsWith(
      fixture.call('push', { id }),
      'git-failed',
      new RegExp(`git merge ${theirs.slice(0, 12)}`),
    );
    assert.equal(origin.git('rev-parse', branch), theirs);
    tree.git('merge', theirs);
    await catchUp('c.txt');
    await fixture.must('push', { id });
    assert.equal(origin.git('show', `${branch}:suggestion.txt`), 'better');

    origin.git('branch', '--delete', '--force', branch);
    await fixture.must('push', { id });
    assert.deepEqual((await fixture.mission(id)).pushed, { remote: 'origin', branch, commit: tree.head() });
  });

  it('leaves alone what a teammate pushes while the hook runs', async () => {
    const { fixture, origin, id, branch, tree } = await withRemote();
    const theirs = origin.git('commit-tree', '-m', 'Theirs', '-p', 'main', 'main^{tree}');
    fixture.hook('pre-push', `git --git-dir='${origin.path}' update-ref refs/heads/${branch} ${theirs}`);
    await failsWith(fixture.call('push', { id }), 'git-failed', /has commits that M1 lacks/);
    assert.equal(origin.git('rev-parse', branch), theirs);
    tree.git('branch', '--move', 'tower/another-name');
    assert.equal((await fixture.must('push', { id })).branch, 'tower/another-name');
  });

  it('knows a push as its own that arrived and was never recorded', async () => {
    const { fixture, origin, id, branch, tree } = await withRemote();
    const stopper = new AbortController();
    writeFileSync(join(origin.path, 'hooks/post-receive'), '#!/bin/sh\nmkdir arrived && sleep 60\n', {
      mode: 0o755,
    });
    const pushing = fixture.call('push', { id }, undefined, { signal: stopper.signal });
    await eventually('the push', () => origin.has('arrived'));
    stopper.abort();
    await failsWith(pushing, 'git-failed', /cancelled/);
    assert.equal((await fixture.mission(id)).pushed, undefined);

    tree.git('commit', '--amend', '-m', 'Reworded');
    await fixture.must('push', { id });
    assert.equal(origin.git('rev-parse', branch), tree.head());
    assert.equal(fixture.repo.git('for-each-ref', 'refs/tower/pushing'), '');
  });

  it('does not publish what is only on the local base', async () => {
    const { fixture, origin, id } = await withRemote();
    fixture.repo.commit({ 'private.txt': 'mine' }, 'Not for others');
    await fixture.must('rebase', { id });
    const refused = await fixture.call('push', { id });
    assert.deepEqual(codesOf(refused), ['unpushed-work']);
    assert.match(JSON.stringify(refused), /Not for others/);
    assert.deepEqual(refsOf(origin), ['refs/heads/main']);

    fixture.repo.git('config', 'remote.origin.fetch', '+refs/heads/*:refs/remotes/team/*');
    assert.deepEqual(codesOf(await fixture.call('push', { id })), ['unpushed-work']);
    origin.git('fetch', fixture.repo.path, 'main:main');
    await fixture.must('push', { id });
  });

  it("runs the checkout's pre-push hook on the mission's files", async () => {
    const { fixture, origin, id, tree } = await withRemote({
      'a.txt': 'forbidden\n',
      'hooks/pre-push': 'exit 0',
    });
    fixture.repo.git('config', 'core.hooksPath', 'hooks');
    fixture.hook('pre-push', '! grep forbidden a.txt', 'hooks');
    await failsWith(fixture.call('push', { id }), 'git-failed', /pre-push hook refused/);
    assert.deepEqual(refsOf(origin), ['refs/heads/main']);
    tree.commit({ 'a.txt': 'allowed\n' });
    await fixture.must('push', { id });
  });

  it("keeps a forge's token for git, and from the hook", async () => {
    const { fixture, origin, id, tree } = await withRemote();
    const options = { environment: { ...process.env, GH_TOKEN: 'secret' } };
    fixture.hook('pre-push', 'echo "token: $GH_TOKEN, remote: $1, $(cut -d" " -f2)"; exit 1');
    const said = new RegExp(`token: , remote: origin, ${tree.head()}`);
    await failsWith(fixture.call('push', { id }, undefined, options), 'git-failed', said);

    fixture.hook('pre-push', 'exit 0');
    writeFileSync(join(origin.path, 'hooks/update'), '#!/bin/sh\ntest "$GH_TOKEN" = secret\n', {
      mode: 0o755,
    });
    assert.equal((await fixture.call('push', { id }, undefined, options)).ok, true);
  });

  it('goes where git would, with nothing else, never to the base, and stays there', async () => {
    const { fixture, origin, id, branch } = await withRemote();
    const { repo } = fixture;
    const fork = new Folder(scratchFolder());
    fork.git('init', '--bare');
    repo.git('remote', 'add', 'fork', relative(repo.path, fork.path));
    repo.git('tag', '-m', 'Private', 'v1');
    repo.git('config', 'remote.pushDefault', 'fork');
    repo.git('config', 'remote.fork.push', 'refs/heads/tower/*:refs/heads/feature/*');
    repo.git('config', 'remote.fork.mirror', 'true');
    repo.git('config', 'push.followTags', 'true');
    await fixture.must('push', { id });
    repo.git('config', '--unset', 'remote.pushDefault');
    repo.git('config', '--unset', 'remote.fork.push');
    assert.equal((await fixture.must('push', { id })).remote, 'fork');
    assert.deepEqual(refsOf(fork), [`refs/heads/${branch.replace('tower', 'feature')}`]);

    repo.git('config', 'remote.origin.push', `${branch}:main`);
    await fixture.must('push', { id, remote: 'origin' });
    assert.deepEqual(refsOf(origin), ['refs/heads/main', `refs/heads/${branch}`]);
    assert.equal(origin.git('rev-parse', 'main'), repo.head());
  });

  it('explains a protected branch and a missing sign-in, and shows no credentials', async () => {
    const { fixture, origin, id } = await withRemote();
    writeFileSync(join(origin.path, 'hooks/update'), '#!/bin/sh\necho protected branch; exit 1\n', {
      mode: 0o755,
    });
    await failsWith(fixture.call('push', { id }), 'git-failed', /unprotected/);

    const server = await stubbornServer(401);
    try {
      fixture.repo.git('config', 'remote.origin.pushurl', `http://s3cret@${server.host}/a.git`);
      await failsWith(fixture.call('push', { id }), 'git-failed', /^(?!.*s3cret).*not signed in/s);
    } finally {
      server.close();
    }
    await failsWith(
      fixture.call('push', { id, remote: 'https://s3cret@host/a' }),
      'invalid-argument',
      /called https:\/\/host/,
    );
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
