import assert from 'node:assert/strict';
import { webAddress } from '../../src/tower/queries/pull-request-standing';
import { tower } from '../support/cli';
import { addOrigin, recordPullRequest } from '../support/origin';
import { TowerFixture } from '../support/tower';

describe('the remote on the command line', () => {
  it('says that the base is behind, and syncs it', async () => {
    const { repo } = await TowerFixture.create();
    addOrigin(repo).teammate({ 'a.txt': 'a' });
    repo.git('fetch');
    assert.match((await tower(repo.path, ['status'])).stdout, /main is 1 behind origin\/main.*`tower sync`/);
    assert.match((await tower(repo.path, ['sync'])).stdout, /main took 1 commit from origin\/main/);
  });

  it("binds checks and reviews to their commits, and prints the forge's words as plain text", async () => {
    const fixture = await TowerFixture.create();
    const { id, tree } = await fixture.completed({ 'a.txt': 'a' });
    const [commit, earlier] = [tree.head(), fixture.repo.head()];
    await recordPullRequest(fixture, id, commit, {
      checks: [
        { name: '\x1b[2Jbuild\n✓ forged', state: 'passed', commit },
        { name: 'lint', state: 'failed', commit: earlier },
      ],
      reviews: [
        { author: 'ana', state: 'approved', commit: earlier, canWrite: true },
        { author: 'stranger', state: 'approved', commit, canWrite: false },
      ],
    });
    const run = async (...args: string[]) => (await tower(fixture.repo.path, args)).stdout;
    assert.match(await run('status'), /#12 checks passed/);
    const full = await run('status', id);
    assert.ok(full.includes(`  ✓ check build ✓ forged: passed  ${commit.slice(0, 8)}\n`), full);
    assert.match(
      full,
      /lint: failed, outdated.*\n.*ana: approved, outdated.*\n.*stranger: approved, no write access/,
    );
    assert.match(await run('pr', id, '--forget'), /no longer follows pull request #12 of M1/);
  });

  it('takes only web addresses for links', () => {
    const links = [
      'HTTPS://a.invalid/b',
      'command:tower.land',
      'file:///etc',
      'vscode://a',
      '//a.invalid',
      '',
    ];
    assert.deepEqual(
      links.flatMap((link) => webAddress(link) ?? []),
      ['https://a.invalid/b'],
    );
  });
});
