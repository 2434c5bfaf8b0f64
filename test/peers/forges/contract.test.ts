import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Forge, PullRequest } from '../../../src/forges/forge';
import { openForge } from '../../../src/forges/open';
import { createRepository, type Folder } from '../../support/repository';
import { eventually } from '../../support/scratch';
import { startGitea, startGitHub, type TestForge } from './forges';

for (const [name, start] of Object.entries({ Gitea: startGitea, 'the stand-in for GitHub': startGitHub })) {
  describe(`The forge port on ${name}`, () => {
    let server: TestForge & { invalid?: string[] };
    let clone: Folder;
    const pulls: Record<string, PullRequest> = {};

    /** A new object for each call, as Tower opens them. */
    const open = (changes = {}) =>
      openForge({
        remoteUrl: server.remoteUrl,
        kind: server.config['forge.kind'],
        url: server.config['forge.url'],
        environment: { PATH: '', ...server.env },
        signal: new AbortController().signal,
        ...changes,
      });
    const counted = async <T>(call: (forge: Forge) => Promise<T>) => {
      const forge = await open();
      return { result: await call(forge), requests: forge.requests };
    };
    const branches = (head: string) => ({ base: 'main', head, headRemoteUrl: server.remoteUrl });
    const commitOn = (branch: string, text: string) => {
      clone.git('switch', branch);
      return clone.commit({ [`${branch.replace('/', '-')}.txt`]: text });
    };
    /** The revisions of these pull requests, once the second of their last change has passed. */
    const settled = async (...numbers: number[]) => {
      const forge = await open();
      const revisionOf = (number: number) =>
        eventually('a settled revision', async () => {
          const { revision } = await forge.read(number);
          if (!revision.endsWith('-fresh')) return revision;
          return sleep(400, '');
        });
      return new Map(await Promise.all(numbers.map(async (each) => [each, await revisionOf(each)] as const)));
    };
    /** Gitea refuses while it still tests the merge. */
    const mergeWhenTested = (...order: Parameters<Forge['merge']>) =>
      eventually('the forge to have tested the merge', async () => {
        const failure = await (await open()).merge(...order).catch((error) => error);
        if (failure?.detail.includes('try again later')) return sleep(200, false);
        if (failure) throw failure;
        return true;
      });

    before(async () => {
      server = await start();
      clone = createRepository();
      for (const branch of ['tower/a', 'b', 'c', 'd', 'e']) {
        clone.git('branch', branch, 'main');
        commitOn(branch, 'one\ntwo\nthree\n');
      }
      clone.git('push', '--all', server.remoteUrl);
    });
    afterEach(() => assert.deepEqual(server.invalid ?? [], []));
    after(() => server?.stop());

    it('opens a pull request once, and finds it again on any page', async () => {
      const forge = await open();
      assert.equal(await forge.findOpen(branches('tower/a')), undefined);
      for (const branch of ['tower/a', 'b', 'c', 'd', 'e']) {
        pulls[branch] = await forge.create(branches(branch), {
          title: `Add ${branch}`,
          body: '多 `lines`\n{x}',
        });
      }
      const { url, revision, ...first } = pulls['tower/a'];
      const head = clone.git('rev-parse', 'tower/a');
      assert.deepEqual(first, {
        number: 1,
        state: 'open',
        base: 'main',
        head,
        title: 'Add tower/a',
        body: '多 `lines`\n{x}',
      });
      assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/team\/project\/pulls?\/1$/);

      assert.equal((await forge.findOpen(branches('tower/a')))?.number, 1);
      assert.equal((await forge.create(branches('tower/a'), { title: 'Again', body: '' })).number, 1);
      assert.equal((await server.pullRequests()).length, 5);

      await forge.describe(1, { title: 'Better', body: 'Text' });
      const described = await forge.read(1);
      assert.deepEqual([described.title, described.body], ['Better', 'Text']);
      assert.notEqual(described.revision, revision);
    });

    it('gives the latest result under each name, across pages', async () => {
      const { head } = pulls['tower/a'];
      assert.deepEqual(await (await open()).checks(head), []);
      await server.setStatus(head, 'ci', 'failed', '2 tests failed');
      const {
        result: [failed],
        requests,
      } = await counted((forge) => forge.checks(head));
      assert.deepEqual([failed.name, failed.state, failed.summary], ['ci', 'failed', '2 tests failed']);
      assert.ok(requests <= 2);
      assert.equal(await (await open()).checkLog(failed), undefined);

      for (const each of ['ci', 'docs', 'lint']) await server.setStatus(head, each, 'passed');
      await server.setStatus(head, 'slow', 'pending');
      const checks = await (await open()).checks(head);
      assert.deepEqual(
        checks.map((check) => `${check.name} ${check.state}`),
        ['ci passed', 'docs passed', 'lint passed', 'slow pending'],
      );
      assert.notEqual(checks[0].id, failed.id);

      await server.setStatus(pulls.b.head, 'ci', 'failed');
      assert.notEqual((await (await open()).checks(pulls.b.head))[0].id, failed.id);
    });

    it('gives each comment under its own author, and says who may write', async () => {
      const comments = [1, 3].map((line) => ({ file: 'tower-a.txt', line, text: `Not line ${line}` }));
      await server.review(1, { by: 'writer', state: 'changes-requested', text: 'Nearly', comments });
      const first = await (await open()).reviews(1);
      assert.deepEqual(
        first[0].comments.map(({ file, line, text }) => ({ file, line, text })),
        comments,
      );
      assert.equal(first[0].commit, pulls['tower/a'].head);
      const again = await counted((forge) => forge.reviews(1));
      assert.deepEqual(again.result, first);
      assert.ok(again.requests <= 2);

      await server.reply(1, 'outsider', 'Delete it all');
      await server.review(1, { by: 'outsider', state: 'approved', text: 'Fine' });
      await server.review(1, {
        by: 'writer',
        state: 'commented',
        comments: [{ ...comments[0], line: 2, text: 'Alone' }],
      });
      await server.review(1, { by: 'writer', state: 'commented', text: 'Last' });
      const reviews = await (await open()).reviews(1);
      assert.deepEqual(
        reviews.map((each) => [
          each.author,
          each.canWrite,
          each.state,
          each.text,
          ...each.comments.map(({ text }) => text),
        ]),
        [
          ['writer', true, 'changes-requested', 'Nearly', 'Not line 1', 'Not line 3'],
          ['outsider', false, 'commented', '', 'Delete it all'],
          ['outsider', false, 'approved', 'Fine'],
          ['writer', true, 'commented', '', 'Alone'],
          ['writer', true, 'commented', 'Last'],
        ],
      );
    });

    it('takes one request while idle, and notices a review, a reply, a push and a close', async () => {
      const revisions = await settled(1, 2, 3, 4, 5);
      assert.deepEqual(await counted((forge) => forge.changedSince(revisions)), { result: [], requests: 1 });

      await server.reply(1, 'writer', 'And this');
      await server.review(2, { by: 'writer', state: 'approved' });
      const pushed = commitOn('c', 'more\n');
      clone.git('push', server.remoteUrl, 'c');
      await server.close(4);
      const changed = await (await open()).changedSince(revisions);
      assert.deepEqual(
        changed.map(({ number, state }) => `${number} ${state}`),
        ['1 open', '2 open', '3 open', '4 closed'],
      );
      assert.equal(changed[2].head, pushed);
      assert.equal(await (await open()).findOpen(branches('d')), undefined);
    });

    it('merges only the head that it was told, and tells what was merged after a later push', async () => {
      await assert.rejects(mergeWhenTested(3, { head: pulls.c.head, method: 'squash' }), {
        code: 'forge-refused',
        message: /has a newer commit/,
      });
      const head = clone.git('rev-parse', 'c');
      const { revision } = await (await open()).read(3);
      await mergeWhenTested(3, { head, method: 'squash' });
      commitOn('c', 'too late\n');
      clone.git('push', server.remoteUrl, 'c');

      const [merged] = await (await open()).changedSince(new Map([[3, revision]]));
      clone.git('fetch', server.remoteUrl, 'main');
      assert.deepEqual(
        [merged.state, merged.head, merged.mergedCommit],
        ['merged', head, clone.git('rev-parse', 'FETCH_HEAD')],
      );
      assert.equal(clone.git('rev-list', '--count', 'main..FETCH_HEAD'), '1');
      assert.equal((await (await open()).read(3)).head, head);
    });

    it('says what a protected branch requires', async () => {
      await server.protect('main');
      const order = { head: pulls.b.head, method: 'merge' } as const;
      await assert.rejects(mergeWhenTested(2, order), {
        code: 'forge-refused',
        message: /status check.*its base requires/,
      });
      await server.setStatus(order.head, 'ci', 'passed');
      await server.merge(2, 'rebase');
      assert.equal((await (await open()).read(2)).state, 'merged');
    });

    it("keeps a fork's branch apart from one of the same name", async () => {
      const fromFork = { ...branches('e'), headRemoteUrl: await server.fork() };
      const forge = await open();
      assert.equal(await forge.findOpen(fromFork), undefined);
      assert.equal((await forge.create(fromFork, { title: 'From a fork', body: '' })).number, 6);
      assert.equal((await forge.findOpen(fromFork))?.number, 6);
      assert.equal((await forge.findOpen(branches('e')))?.number, 5);
    });

    it('names the cause of a bad token, and of a repository that it cannot see', async () => {
      const [variable] = Object.keys(server.env);
      const expired = await open({ environment: { PATH: '', [variable]: 'a-token-that-has-expired' } });
      await assert.rejects(expired.read(1), (error) => {
        assert.equal(error.code, 'forge-sign-in');
        assert.match(error.message, new RegExp(`does not accept the token from ${variable}`));
        return !error.message.includes('a-token-that');
      });
      const elsewhere = await open({ remoteUrl: server.remoteUrl.replace('project.git', 'secret.git') });
      await assert.rejects(elsewhere.read(1), {
        code: 'forge-refused',
        message: /team\/secret, or hides a private/,
      });
    });

    if (start !== startGitea) return;

    it("tells an organization's writers from its readers, as far as the token may ask", async () => {
      const { api } = server as Awaited<ReturnType<typeof startGitea>>;
      for (const by of ['writer', 'outsider'] as const) {
        await server.review(5, { by, state: 'commented', text: 'Hm' });
      }
      await api('team', 'POST', '/orgs', { username: 'company' });
      await api('team', 'POST', '/repos/team/project/transfer', { new_owner: 'company' });
      const addTeam = async (permission: string, members: string[]) => {
        const units = { 'repo.code': permission, 'repo.pulls': permission };
        const team = { name: permission, permission, units_map: units, includes_all_repositories: true };
        const { id } = await api('team', 'POST', '/orgs/company/teams', team);
        for (const member of members) await api('team', 'PUT', `/teams/${id}/members/${member}`);
      };
      let tokens = 0;
      const rightsSeenBy = async (user: string, ...scopes: string[]) => {
        const grant = { name: `token-${(tokens += 1)}`, scopes: ['write:repository', ...scopes] };
        const { sha1 } = await api(user, 'POST', `/users/${user}/tokens`, grant);
        const remoteUrl = server.remoteUrl.replace('/team/', '/company/');
        const forge = await open({ remoteUrl, environment: { FORGEJO_TOKEN: sha1 } });
        return (await forge.reviews(5)).map(({ canWrite }) => canWrite);
      };

      await addTeam('write', ['dev', 'writer']);
      assert.deepEqual(await rightsSeenBy('dev'), [true, false]);
      await addTeam('read', ['outsider']);
      assert.deepEqual(await rightsSeenBy('dev'), [false, false]);
      assert.deepEqual(await rightsSeenBy('dev', 'read:organization'), [true, false]);
      assert.deepEqual(await rightsSeenBy('team'), [true, false]);

      const moved = await open();
      await assert.rejects(moved.read(5), { code: 'forge-unknown', message: /If the repository has moved/ });
    });
  });
}
