import assert from 'node:assert/strict';
import fc from 'fast-check';
import { upstreamOf, withoutCredentials } from '../../src/tower/git/upstream';
import { mapRef } from '../../src/tower/rules/refspecs';
import { gitHasEnded, runCrashing } from '../support/crash';
import { addOrigin, stubbornServer } from '../support/origin';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe('syncing the base', () => {
  async function withRemote() {
    const fixture = await TowerFixture.create();
    return { fixture, repo: fixture.repo, ...addOrigin(fixture.repo) };
  }

  it('fetches that branch alone, fast-forwards, and closes the missions that were merged there', async () => {
    const { fixture, repo, origin, teammate } = await withRemote();
    const { id } = await fixture.completed({ 'a.txt': 'a\n' });
    await fixture.must('push', { id });
    const [before, after] = [repo.head(), teammate({ 'a.txt': 'a\n' })];
    origin.git('branch', 'other', 'main');
    origin.git('tag', 'v1', 'main');
    repo.git('config', 'remote.origin.fetch', '+refs/heads/other:refs/remotes/origin/other');
    repo.write({ '.git/FETCH_HEAD': 'mine' });
    const synced = await fixture.must('sync');
    assert.deepEqual(synced, {
      ok: true,
      base: 'main',
      upstream: 'origin/main',
      before,
      after,
      behind: 1,
      ahead: 0,
      closed: [id],
    });
    assert.deepEqual([repo.read('a.txt'), repo.read('.git/FETCH_HEAD')], ['a\n', 'mine']);
    assert.doesNotMatch(repo.git('for-each-ref'), /other|v1/);
  });

  it("keeps to the checkout's gates, but only where there is something to do", async () => {
    const { fixture, repo, teammate } = await withRemote();
    await fixture.must('init');
    repo.git('switch', '--create', 'side');
    await fixture.must('sync');
    teammate({ 'README.md': 'Theirs\n' });
    assert.deepEqual(codesOf(await fixture.call('sync')), ['base-wrong-branch']);
    repo.git('switch', 'main');
    repo.write({ 'README.md': 'Mine\n' });
    assert.deepEqual(codesOf(await fixture.call('sync')), ['base-dirty']);
    const mine = repo.commit({});
    assert.deepEqual(codesOf(await fixture.call('sync')), ['base-diverged']);
    assert.deepEqual([repo.head(), repo.read('README.md')], [mine, 'Mine\n']);
  });

  it('is advised by status and spawn, which fetch nothing', async () => {
    const { fixture, repo, teammate } = await withRemote();
    teammate({ 'a.txt': 'a' });
    const missionId = await fixture.plan(['b.txt']);
    assert.equal((await fixture.must('status')).drift, undefined);
    repo.git('fetch');
    repo.commit({ 'c.txt': 'c' });
    const drift = [{ base: 'main', upstream: 'origin/main', behind: 1, ahead: 1 }];
    assert.deepEqual((await fixture.must('status')).drift, drift);
    assert.deepEqual((await fixture.tower.overview()).drift, drift);
    const { warnings } = await fixture.must('spawn', { missionId, runtime: 'manual' });
    assert.match(String(warnings), /origin\/main and 1 behind.*Sync/);
  });

  it('takes back what it had half written when it was killed', async () => {
    const { fixture, repo, teammate } = await withRemote();
    await fixture.must('init');
    const target = teammate({ 'README.md': 'Theirs\n', 'a.txt': 'a\n', 'z.txt': 'z\n' });
    repo.write({ 'mine.txt': 'mine', '.git/info/attributes': 'z.txt filter=fatal\n' });
    // The filter runs as git writes the last file. The git lock names Tower's process, and the filter's parent is git.
    const holder = `$(grep -o '"pid":[0-9]*' .git/dsh-tower/git.lock | head -1 | cut -d: -f2)`;
    repo.git('config', 'filter.fatal.smudge', `exec ${fixture.hook('fatal', `kill -9 ${holder} $PPID`)}`);
    assert.equal(await runCrashing(fixture, 0, 'sync', {}), 'killed');
    await gitHasEnded(fixture);
    repo.git('config', '--unset', 'filter.fatal.smudge');
    assert.equal(repo.read('README.md'), 'Theirs\n');

    assert.deepEqual((await fixture.must('doctor', { fix: true })).problems, []);
    assert.equal(repo.git('status', '--porcelain'), '?? mine.txt');
    assert.equal((await fixture.must('sync')).after, target);
    assert.equal(repo.git('status', '--porcelain'), '?? mine.txt');
  });

  it('names the cause where it cannot fetch, asks for no password and shows none', async () => {
    const { fixture, repo, origin } = await withRemote();
    origin.git('branch', '--move', 'main', 'trunk');
    await failsWith(fixture.call('sync'), 'git-failed', /origin has no branch main/);
    repo.git('config', 'core.askPass', fixture.hook('ask', 'touch asked'));
    for (const [status, cause] of [
      [401, 'not signed in'],
      [404, 'no repository'],
      [503, 'cannot be reached'],
    ] as const) {
      const server = await stubbornServer(status);
      repo.git('remote', 'set-url', 'origin', `http://s3cret@${server.host}/a.git`);
      await failsWith(fixture.call('sync'), 'git-failed', new RegExp(`^(?!.*s3cret).*${cause}`, 's')).finally(
        server.close,
      );
    }
    assert.ok(!repo.has('asked'));
    repo.git('remote', 'remove', 'origin');
    await failsWith(fixture.call('sync'), 'invalid-argument', /git remote add/);
  });

  it('can be cancelled while the remote is silent', async () => {
    const { fixture, repo } = await withRemote();
    const [server, stopper] = [await stubbornServer(), new AbortController()];
    repo.git('remote', 'set-url', 'origin', `http://${server.host}/a.git`);
    void server.asked.then(() => stopper.abort());
    const syncing = fixture.call('sync', {}, undefined, { signal: stopper.signal });
    await failsWith(syncing, 'git-failed', /cancelled/).finally(server.close);
  });

  it("finds the upstream in git's settings", async () => {
    const { fixture, repo } = await withRemote();
    const found = async () => {
      const upstream = await upstreamOf(fixture.project.git, 'main');
      return upstream && [upstream.remote, upstream.branch, upstream.tip?.commit];
    };
    repo.git('remote', 'rename', 'origin', 'team.a');
    repo.git('config', 'branch.main.merge', 'refs/heads/trunk');
    assert.deepEqual(await found(), ['team.a', 'trunk', undefined]);
    repo.git('config', 'branch.main.remote', '.');
    assert.equal(await found(), undefined);
    repo.git('config', '--remove-section', 'branch.main');
    assert.deepEqual(await found(), ['team.a', 'main', repo.head()]);
    repo.git('remote', 'add', 'second', '.');
    assert.equal(await found(), undefined);
  });

  it('maps names by refspecs, and hides any credentials', () => {
    const name = fc.stringMatching(/^[\w$&/-]{1,12}$/);
    const secret = fc.stringMatching(/^[\w@%:!]{1,12}(:[\w@/:]{1,8})?$/);
    const property = fc.property(name, secret, (rest, credentials) => {
      const [ref, spec] = [`refs/heads/tower/${rest}`, '+tower/*:refs/heads/a/*-b'];
      assert.equal(mapRef(['main:other', spec], ref), `refs/heads/a/${rest}-b`);
      assert.equal(mapRef([spec, `^${ref}`], ref), undefined);
      assert.equal(
        withoutCredentials(`at 'https://${credentials}@host:1/a' me@b`),
        "at 'https://host:1/a' me@b",
      );
    });
    fc.assert(property, { seed: 1 });
  });
});
