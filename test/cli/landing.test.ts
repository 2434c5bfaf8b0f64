import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tower } from '../support/cli';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('landing at the command line', () => {
  for (const command of ['merge', 'land']) {
    it(`${command} takes a message and the expected tip, and undo a message`, async () => {
      const fixture = await TowerFixture.create(undefined, { 'merge.strategy': 'squash' });
      const { repo } = fixture;
      const { id, tree } = await fixture.completed({ 'a.txt': 'a' });
      const before = repo.head();
      assert.equal((await tower(repo.path, [command, id, '--expected-tip', before])).code, 1);
      assert.equal(repo.head(), before);

      const args = [command, id, '--expected-tip', tree.head(), '-m', '-'];
      assert.equal((await tower(repo.path, args, { input: 'feat: add a\n' })).code, 0);
      assert.equal((await tower(repo.path, ['undo', id, '-m', 'revert: drop a'])).code, 0);
      assert.equal(repo.git('log', '-2', '--format=%s'), 'revert: drop a\nfeat: add a');
    });
  }

  for (const command of ['check', 'land']) {
    it(`${command} names a flaky check`, async () => {
      const mark = join(scratchFolder(), 'ran');
      const fixture = await TowerFixture.create(undefined, {
        'checks.commands': [`test -e "${mark}" || ! touch "${mark}"`],
        'checks.retries': 1,
      });
      const { id } = await fixture.completed({ 'a.txt': 'a' });
      const { code, stdout } = await tower(fixture.repo.path, [command, id]);
      assert.equal(code, 0, stdout);
      assert.match(stdout, /^! `test -e .*` is flaky/m);
    });
  }
});
