import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { Folder } from '../support/repository';
import { failsWith, TowerFixture } from '../support/tower';

describe('a repository that uses git-crypt', () => {
  async function unlocked(config?: object) {
    const fixture = await TowerFixture.create(undefined, config);
    fixture.repo.git('crypt', 'init');
    fixture.repo.commit({
      '.gitattributes': 'vault/** filter=git-crypt diff=git-crypt\n',
      'vault/note': 'SECRET one\n',
    });
    return fixture;
  }

  function assertNoSecretIsStored({ repo }: TowerFixture) {
    assert.doesNotMatch(repo.git('cat-file', '--batch-all-objects', '--batch'), /SECRET/);
  }

  it('is worked on, checked, landed and undone in plain text, and stores none', async () => {
    const fixture = await unlocked({ 'checks.commands': ['grep SECRET vault/note'] });
    fixture.hook('post-checkout', 'echo "$3" > "$(git rev-parse --git-dir)/checked-out"');
    const { id, tree, worker } = await fixture.start(['vault']);
    assert.deepEqual(
      [tree.read('vault/note'), new Folder(tree.git('rev-parse', '--git-dir')).read('checked-out')],
      ['SECRET one\n', '1\n'],
    );
    tree.write({ 'vault/note': 'SECRET two\n' });
    await fixture.must('commit', { message: 'Rotate' }, worker);
    await fixture.complete({ worker });
    fixture.repo.commit({ 'vault/other': 'SECRET three\n' });
    assert.deepEqual((await fixture.must('land')).landed, [id]);
    await fixture.must('teardown');
    assert.equal(fixture.repo.read('vault/note'), 'SECRET two\n');
    await fixture.must('undo', { missionId: id });
    assert.equal(fixture.repo.read('vault/note'), 'SECRET one\n');
    assertNoSecretIsStored(fixture);
  });

  it('stores nothing from a worktree while the checkout is locked', async () => {
    const fixture = await unlocked();
    const key = `${fixture.repo.path}.key`;
    fixture.repo.git('crypt', 'export-key', key);
    const { id, tree, worker } = await fixture.start(['vault']);
    fixture.repo.git('crypt', 'lock');
    tree.write({ 'vault/new': 'SECRET new\n' });
    await failsWith(fixture.call('commit', { message: 'Add' }, worker), 'repo-invalid', /git-crypt unlock/);
    await fixture.abandon(id);
    assert.match(
      (await fixture.must('teardown', { force: true })).decisions[0].reason,
      /git-crypt is locked/,
    );
    assert.match((await fixture.must('doctor')).problems[0].remedy, /git-crypt unlock/);
    fixture.repo.git('crypt', 'unlock', key);
    assert.equal((await fixture.must('teardown', { force: true })).decisions[0].action, 'removed');
    assertNoSecretIsStored(fixture);
  });

  it('gets uncommitted secrets back after a forced teardown, and a pruned worktree its keys', async () => {
    const fixture = await unlocked();
    const { id, tree } = await fixture.start(['vault']);
    rmSync(tree.path, { recursive: true });
    fixture.repo.git('worktree', 'prune');
    assert.deepEqual((await fixture.must('doctor', { fix: true })).problems, []);
    tree.write({ 'vault/new': 'SECRET new\n' });
    await fixture.abandon(id);
    await fixture.must('teardown', { force: true });
    const { mission } = await fixture.must('undo', { missionId: id });
    assert.equal(new Folder(mission.worktree.path).read('vault/new'), 'SECRET new\n');
    assertNoSecretIsStored(fixture);
  });
});
