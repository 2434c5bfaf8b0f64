import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { locateForge } from '../../src/forges/address';
import { Connection } from '../../src/forges/connection';
import { onStatus } from '../../src/forges/failures';
import { FORGE_KINDS, ForgeError } from '../../src/forges/forge';
import { forgeOpener, openForge } from '../../src/forges/open';
import { findToken, pastedToken } from '../../src/forges/tokens';
import { listen } from '../support/loopback';

const DATE = 'Thu, 01 Jan 2015 00:00:00 GMT';
const RESET = `${Date.parse(DATE) / 1000 + 600}`;

for (const kind of FORGE_KINDS) {
  describe(`what goes wrong with ${kind}`, () => {
    let server: Awaited<ReturnType<typeof listen>>;
    let answer: RequestListener;
    let token: string;
    let asked: number;
    before(async () => {
      server = await listen((request, response) => {
        asked += 1;
        answer(request, response);
      });
    });
    // A rate limit is remembered for its token.
    beforeEach(() => ([token, asked] = [randomUUID(), 0]));
    after(() => server.stop());

    const place = (url = server.url) => ({ remoteUrl: '/me/app', kind, url });
    const open = (url?: string, signal = new AbortController().signal) =>
      openForge({ ...place(url), environment: { GITEA_TOKEN: token, GH_ENTERPRISE_TOKEN: token }, signal });
    const reply = (status: number, body: unknown, headers = {}) => {
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      answer = (_, response) =>
        response.writeHead(status, { date: DATE, ...headers }).end(text.replace('TOKEN', token));
    };
    const failure = async (call: Promise<unknown>) => {
      const error = await call.then(
        () => assert.fail('It did not fail.'),
        (thrown) => thrown,
      );
      assert.ok(error instanceof ForgeError, error);
      assert.ok(error.steps.length > 0 && !`${error.stack}${JSON.stringify(error)}`.includes(token));
      return error;
    };

    it('takes the next token after one that lacks a right, and says how to get past a variable', async () => {
      const opener = forgeOpener(() => Promise.resolve(`editor-${token}`));
      const environment = { GITEA_TOKEN: token, GH_ENTERPRISE_TOKEN: token };
      const read = async () =>
        (await opener({ ...place(), environment, signal: new AbortController().signal })).read(1);
      reply(403, { message: 'token lacks the required scope(s)' });
      assert.doesNotMatch((await failure(read())).message, /_TOKEN lacks|unset/);
      assert.match((await failure(read())).message, /_TOKEN lacks.*_TOKEN comes before.*unset it/s);
    });

    it('keeps a token that lacks only a right which Tower can do without', async () => {
      const address = locateForge(place());
      const environment = { GITEA_TOKEN: 'next', GH_ENTERPRISE_TOKEN: 'next' };
      const { signal } = new AbortController();
      const find = () => findToken(address, { environment, signal }, () => Promise.resolve(token));
      reply(403, { message: 'Resource not accessible by integration' });
      await new Connection(address, await find(), signal).send(`${address.api}/a`).catch(onStatus([403], 0));
      assert.equal((await find()).value, token);
    });

    it('points at the settings where they led to nothing', async () => {
      reply(404, {});
      assert.match((await failure((await open()).read(1))).message, /Check forge\.kind and forge\.url/);
    });

    const cases: [string, Parameters<typeof reply>, string, RegExp][] = [
      [
        'an expired token',
        [401, { message: 'bad token TOKEN' }],
        'forge-sign-in',
        /expired.*"bad token \*\*\*"/,
      ],
      [
        'a missing scope',
        [403, { message: 'token lacks the required scope(s)' }],
        'forge-sign-in',
        /needs the scope/,
      ],
      ['single sign-on', [403, {}, { 'x-github-sso': 'required; url=x' }], 'forge-sign-in', /orgs\/me\/sso/],
      [
        'an archived repository',
        [403, { message: 'Archived\n\x1b[2Jnow' }],
        'forge-refused',
        /"Archived now"/,
      ],
      ['a private repository', [404, {}], 'forge-refused', /private repository/],
      ['a fault of the forge', [502, '<html>'], 'forge-unavailable', /fault of its own \(502\)\. Check/],
      ['a sign-in page', [200, '<html>'], 'forge-unavailable', /not JSON.*proxy/],
      ['half a reply', [200, '{"number":'], 'forge-unavailable', /not JSON/],
      ['an empty reply', [200, ''], 'forge-unavailable', /does not answer as/],
      ['a reply of another form', [200, [{ id: 'x' }]], 'forge-unavailable', /does not answer as/],
      ['a redirect', [301, '', { location: '/elsewhere' }], 'forge-unknown', /follows no redirect/],
    ];
    for (const [name, given, code, message] of cases) {
      it(`names ${name}`, async () => {
        reply(...given);
        const forge = await open();
        for (const call of [() => forge.read(1), () => forge.reviews(1)]) {
          const error = await failure(call());
          assert.equal(error.code, code);
          assert.match(error.message, message);
        }
        assert.deepEqual([asked, forge.requests], [2, 2]);
      });
    }

    const limits: [string, Parameters<typeof reply>, number][] = [
      [
        'its reset, by its own clock',
        [403, {}, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': RESET }],
        600_000,
      ],
      [
        'retry-after',
        [403, {}, { 'retry-after': '90', 'x-ratelimit-remaining': '7', 'x-ratelimit-reset': RESET }],
        90_000,
      ],
      ['a date', [429, '', { 'retry-after': 'Thu, 01 Jan 2015 00:05:00 GMT' }], 300_000],
      [
        'a minute, where it names no time',
        [403, { message: 'You have exceeded a secondary rate limit' }],
        60_000,
      ],
    ];
    for (const [name, given, retryAfterMs] of limits) {
      it(`leaves a limited forge alone until ${name}`, async () => {
        reply(...given);
        await assert.rejects((await open()).read(1), { code: 'forge-rate-limited', retryAfterMs });
        const later = await open();
        const error = await failure(later.checks('abc'));
        assert.ok(error.retryAfterMs! > 0 && error.retryAfterMs! <= retryAfterMs);
        assert.deepEqual([asked, later.requests], [1, 0]);
      });
    }

    it('gives a step for each reason not to merge', async () => {
      const reasons: [string, RegExp][] = [
        ['Squash merges are not allowed on this repository.', /Set merge.strategy/],
        ['squash is not allowed an allowed merge style for this repository', /Set merge.strategy/],
        ['Pull Request is not mergeable', /rebase if it conflicts/],
        ['Does not have enough approvals', /its base requires/],
      ];
      for (const [message, next] of reasons) {
        reply(405, { message });
        assert.match(
          (await failure((await open()).merge(1, { head: 'abc', method: 'squash' }))).remedy,
          next,
        );
      }
    });

    it('names a refused connection, a cancellation and a silence', async () => {
      const gone = await listen(() => undefined);
      await gone.stop();
      assert.match((await failure((await open(gone.url)).read(1))).message, /no answer.*ECONNREFUSED/);

      const cancel = new AbortController();
      answer = () => cancel.abort();
      assert.match((await failure((await open(server.url, cancel.signal)).read(1))).message, /cancelled/);

      answer = (_, response) => response.writeHead(200).write('{');
      const address = locateForge(place());
      const hasty = new Connection(address, pastedToken(address, token), new AbortController().signal, 50);
      assert.match((await failure(hasty.send(`${address.api}/x`))).message, /longer than 0.05 s/);
    });

    it('gives up on a list that never ends', async () => {
      const review = { id: 1, state: 'PENDING', dismissed: false, official: false, comments_count: 0 };
      const link = `<${server.url}/api/v3/next>; rel="next"`;
      reply(200, [{ ...review, updated_at: '2015-01-01T00:00:00Z' }], { link });
      assert.match((await failure((await open()).reviews(1))).message, /does not end/);
    });

    if (kind !== 'github') return;

    it('follows no link to another server', async () => {
      let strays = 0;
      const other = await listen((_, response) => response.end(`${(strays += 1)}`));
      reply(200, [], { link: `<${other.url}/api/v3/page/2>; rel="next"` });
      assert.match((await failure((await open()).reviews(1)).finally(other.stop)).message, /another address/);
      assert.equal(strays, 0);
    });
  });
}
