import assert from 'node:assert/strict';
import fc from 'fast-check';
import { locateForge } from '../../src/forges/address';
import { ForgeError } from '../../src/forges/forge';

describe("a forge's address", () => {
  const GITHUB = 'github https://api.github.com';
  const found: [remote: string, settings: object, expected: string][] = [
    ['https://github.com/me/app.git', {}, GITHUB],
    ['http://user:secret@www.GitHub.com/me/app/', {}, GITHUB],
    ['git@github.com:me/app.git', {}, GITHUB],
    ['ssh://git@ssh.github.com:443/me/app.git', {}, GITHUB],
    ['work:me/app', { url: 'https://github.com/' }, GITHUB],
    ['corp@corp.ghe.com:me/app.git', {}, 'github https://api.corp.ghe.com'],
    ['git@github.com:me/app.git', { kind: 'gitea' }, 'github https://api.github.com'],
    ['git@git.corp.test:me/app.git', { kind: 'github' }, 'github https://git.corp.test/api/v3'],
    ['https://codeberg.org/me/app', {}, 'gitea https://codeberg.org/api/v1'],
    ['git@gitea.com:me/app.git', {}, 'gitea https://gitea.com/api/v1'],
    ['ssh://git@corp.test:2222/me/app.git', { kind: 'gitea' }, 'gitea https://corp.test/api/v1'],
    [
      'https://u:secret@corp.test:3000/a/git/me/app.git',
      { kind: 'gitea' },
      'gitea https://corp.test:3000/a/git/api/v1',
    ],
    ['http://[::1]:3000/me/app.git', { kind: 'gitea' }, 'gitea http://[::1]:3000/api/v1'],
    ['http://nas/me/app', { kind: 'gitea', url: 'http://u:secret@nas/git/' }, 'gitea http://nas/git/api/v1'],
    [
      '/srv/a b/me/app.git',
      { kind: 'github', url: 'http://127.0.0.1:1' },
      'github http://127.0.0.1:1/api/v3',
    ],
    ['C:\\git\\me\\app.git', { kind: 'gitea', url: 'https://corp.test' }, 'gitea https://corp.test/api/v1'],
  ];
  for (const [remoteUrl, settings, expected] of found) {
    it(`is found from ${remoteUrl}`, () => {
      const { kind, api, owner, repo } = locateForge({ remoteUrl, ...settings });
      assert.equal(`${kind} ${api} ${owner}/${repo}`, `${expected} me/app`);
    });
  }

  const refused: [remote: string, settings: object, message: RegExp][] = [
    ['git@corp.test:me/app.git', {}, /which forge runs at corp.test/],
    ['https://github.com.corp.test/me/app', {}, /which forge runs/],
    ['https://github.com@corp.test/me/app', {}, /which forge runs at corp.test/],
    ['/srv/me/app.git', { kind: 'gitea' }, /names no host/],
    ['file:///srv/me/app.git', { kind: 'gitea' }, /names no host/],
    ['https://github.com/app.git', {}, /owner and a repository/],
    ['git@github.com:../app', {}, /owner and a repository/],
    ['http://nas/me/app', { kind: 'gitea' }, /plain http.*name http:\/\/nas in forge.url/],
  ];
  for (const [remoteUrl, settings, message] of refused) {
    it(`is refused for ${remoteUrl}`, () => {
      assert.throws(() => locateForge({ remoteUrl, ...settings }), { code: 'forge-unknown', message });
    });
  }

  it('offers to set forge.kind', () => {
    assert.throws(() => locateForge({ remoteUrl: 'corp.test:me/app' }), {
      actions: ['gitea', 'github'].map((value) => ({
        operation: 'config',
        arguments: { key: 'forge.kind', value },
      })),
    });
  });

  it('never holds the password, whatever characters it has', () => {
    const odd = fc.string({ unit: fc.constantFrom(...'/\\@:#?%1a. '), maxLength: 4 });
    const kind = fc.constantFrom(undefined, 'gitea' as const);
    const property = fc.property(
      fc.constantFrom('http', 'https', 'ssh'),
      odd,
      odd,
      kind,
      (scheme, before, after, kind) => {
        let shown: string;
        try {
          shown = JSON.stringify(
            locateForge({ remoteUrl: `${scheme}://me:${before}secret${after}@corp.test/me/app`, kind }),
          );
        } catch (error) {
          assert.ok(error instanceof ForgeError);
          shown = error.message;
        }
        assert.doesNotMatch(shown, /secret/);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
