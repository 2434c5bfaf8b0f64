import assert from 'node:assert/strict';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';
import { withChecks } from './with-checks';

const subjects = (repo) =>
  repo.git('log', '--first-parent', '--reverse', '--format=%s', 'main').split('\n').slice(1);
const lastMessage = (repo) => repo.git('log', '-1', '--format=%B', 'main');

async function twoCommits(fixture, name) {
  const job = await fixture.start([name, 'bad'], { title: `Add ${name}` });
  job.tree.commit({ [name]: 'draft' }, `Draft ${name}`);
  job.tree.write({ [name]: name });
  job.tree.git('commit', '--all', '--author=Ada <ada@example.invalid>', '-m', `Finish ${name}`);
  await fixture.complete(job);
  return job;
}

describe('merge.strategy', () => {
  const HISTORIES = {
    merge: ["Merge branch 'tower/m1-add-a'", "Merge branch 'tower/m2-add-b'"],
    squash: ['Add a', 'Add b'],
    rebase: ['Draft a', 'Finish a', 'Draft b', 'Finish b'],
  };
  for (const [strategy, history] of Object.entries(HISTORIES)) {
    it(`${strategy} gives its history, refuses what fails, and can be undone and torn down`, async () => {
      const { fixture, runs } = await withChecks({ 'merge.strategy': strategy });
      const { repo } = fixture;
      const [a, b] = [await twoCommits(fixture, 'a'), await twoCommits(fixture, 'b')];
      await fixture.must('check', { id: a.id });
      await fixture.must('merge', { id: a.id });
      await fixture.must('land');
      assert.deepEqual(
        [subjects(repo), runs(), (await fixture.mission(b.id)).mergedCommit],
        [history, 2, repo.head()],
      );
      assert.equal(repo.git('rev-list', '--merges', '--count', 'main'), strategy === 'merge' ? '2' : '0');

      await fixture.completed({ bad: '' });
      assert.deepEqual(codesOf(await fixture.call('land')), ['checks-failed']);
      const tip = b.tree.head();
      await fixture.must('teardown');
      assert.ok(repo.git('for-each-ref', '--contains', tip));
      await fixture.must('undo', { id: a.id });
      assert.deepEqual(
        ['a', 'b', 'bad'].map((name) => repo.has(name)),
        [false, true, false],
      );
    });

    it(`${strategy} signs every commit that it makes`, async () => {
      const fixture = await TowerFixture.create(undefined, { 'merge.strategy': strategy });
      await twoCommits(fixture, 'a');
      const before = fixture.repo.commit({ later: 'l' });
      const signer =
        'cat > /dev/null; echo "\n[GNUPG:] SIG_CREATED " >&2; printf -- "-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n"';
      fixture.repo.git('config', 'commit.gpgSign', 'true');
      fixture.repo.git('config', 'gpg.program', fixture.hook('gpg', 'exit 2'));
      assert.deepEqual(codesOf(await fixture.call('land')), ['merge-signing-failed']);
      fixture.hook('gpg', signer);
      await fixture.must('land');
      for (const commit of fixture.repo.git('rev-list', '--first-parent', `${before}..main`).split('\n')) {
        assert.match(fixture.repo.git('cat-file', 'commit', commit), /^gpgsig /m);
      }
    });
  }

  it('rebase asks the pre-rebase hook before it copies commits', async () => {
    const fixture = await TowerFixture.create(undefined, { 'merge.strategy': 'rebase' });
    for (const name of ['a', 'b']) await twoCommits(fixture, name);
    fixture.hook('pre-rebase', 'echo "not $2 onto $1"; exit 1');
    const { landed, blockers } = await fixture.call('land');
    assert.deepEqual([landed, blockers[0].detail], [['M1'], 'M2: not tower/m2-add-b onto main']);
  });

  it('rebase keeps the authors, and squashes a branch that has a merge in it', async () => {
    const fixture = await TowerFixture.create(undefined, { 'merge.strategy': 'rebase' });
    const [, b] = [await twoCommits(fixture, 'a'), await twoCommits(fixture, 'b')];
    fixture.repo.commit({ later: 'l' }, 'Later');
    b.tree.git('merge', '--no-edit', 'main');
    await fixture.must('land');
    assert.deepEqual(subjects(fixture.repo), ['Later', 'Draft a', 'Finish a', 'Add b']);
    assert.equal(fixture.repo.git('log', '-1', '--format=%an', 'main~'), 'Ada');
  });
});

describe("a landing's commit", () => {
  it('has the message of the template, or the one that is given, and outside text stays text', async () => {
    const template = 'feat: {title} ({id})\n\n{report}\n\nRefs: {branch} on {base}';
    const fixture = await TowerFixture.create(undefined, {
      merge: { strategy: 'squash', message: template },
    });
    await fixture.completed({ a: 'a' }, ['a'], { title: '$& {base}' });
    await fixture.must('land');
    assert.equal(
      lastMessage(fixture.repo),
      'feat: $& {base} (M1)\n\nDone.\n\nRefs: tower/m1-base on main\nTower-Mission: M1',
    );
    const { id } = await fixture.completed({ b: 'b' });
    await fixture.must('merge', { id, message: '# fix: b' });
    assert.equal(lastMessage(fixture.repo), '# fix: b\n\nTower-Mission: M2');
    const notes = `${'Fixed: parser: one case\n'.repeat(40)}All tests pass.`;
    await fixture.must('merge', {
      id: (await fixture.completed({ c: 'c' })).id,
      message: `fix: c\n\n${notes}`,
    });
    assert.equal(lastMessage(fixture.repo), `fix: c\n\n${notes}\n\nTower-Mission: M3`);
    fixture.configure({ 'merge.message': '{titel}' });
    await failsWith(fixture.call('land'), 'config-invalid', /may use only \{id\}/);
  });

  it('passes a conventional-commit hook as a squash, with the subject of its first commit', async () => {
    const fixture = await TowerFixture.create(undefined, { 'merge.strategy': 'squash' });
    const job = await fixture.start(['a'], { title: 'Add the thing' });
    job.tree.commit({ a: 'a' }, 'feat(api): add the thing');
    await fixture.complete(job);
    fixture.hook(
      'commit-msg',
      'head -n 1 "$1" | grep -qE "^(Revert |Reapply |feat)" && echo "Change-Id: 1" >> "$1"',
    );
    await fixture.must('land');
    assert.equal(lastMessage(fixture.repo), 'feat(api): add the thing\n\nTower-Mission: M1\nChange-Id: 1');
    assert.deepEqual(codesOf(await fixture.call('undo', { id: job.id, message: 'Oops' })), [
      'merge-hook-failed',
    ]);
    await fixture.must('undo', { id: job.id });
    await fixture.must('complete', { id: 'M2', report: 'Once more.' });
    await fixture.must('land');
  });

  it("is shown to the hooks as staged, away from the user's files, and they cannot change its tree", async () => {
    const fixture = await TowerFixture.create({ '.gitignore': 'node_modules\n.hooks\n' });
    const notes = new Folder(scratchFolder());
    const { id, tree } = await fixture.completed({ a: 'a' });
    fixture.repo.write({ 'node_modules/linter': 'installed in the checkout alone' });
    fixture.repo.git('config', 'core.hooksPath', '.hooks');
    const script = `git diff --cached --name-only > '${notes.path}/staged'; test -e node_modules/linter && echo x > a && git add a`;
    fixture.hook('pre-merge-commit', script, '.hooks');
    await fixture.must('merge', { id });
    assert.deepEqual([notes.read('staged'), fixture.repo.read('a'), tree.read('a')], ['a\n', 'a', 'a']);
  });

  it('is made only of the tip that the caller expects', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree } = await fixture.completed({ a: 'a' });
    const shown = tree.head();
    const tip = tree.commit({ a: 'unseen' });
    assert.deepEqual(codesOf(await fixture.call('merge', { id, expectedTip: shown })), ['tip-moved']);
    assert.deepEqual(codesOf(await fixture.call('land', { missionIds: [id], expectedTip: shown })), [
      'tip-moved',
    ]);
    await failsWith(fixture.call('land', { expectedTip: tip }), 'invalid-argument', /exactly one mission/);
    await failsWith(fixture.call('land', { missionIds: [id], expectedTip: { M9: tip } }), 'invalid-argument');
    await fixture.must('merge', { id, expectedTip: tip.slice(0, 8) });
  });

  it('adds no folder whose name differs from another only in case, unless that is allowed', async () => {
    const fixture = await TowerFixture.create({ '[x]/Docs/a.md': 'a' });
    const job = await fixture.start(['**']);
    const blob = job.tree.git('rev-parse', 'HEAD:[x]/Docs/a.md');
    job.tree.git('update-index', '--add', '--cacheinfo', `100644,${blob},[x]/docs/b.md`);
    job.tree.git('commit', '-m', 'Add b');
    job.tree.git('restore', '.');
    await fixture.complete(job);
    const [{ code, files, actions }] = (await fixture.call('merge', { id: job.id })).blockers;
    assert.deepEqual([code, files], ['case-collision', ['[x]/Docs', '[x]/docs']]);
    await fixture.callUntyped('config', actions.at(-1).arguments);
    await fixture.must('merge', { id: job.id });
  });

  it('is refused as an undo if it fails a check that the base passes', async () => {
    const fixture = await TowerFixture.create(undefined, {
      'checks.commands': ['test ! -e user || test -e library'],
    });
    for (const name of ['library', 'user']) await fixture.completed({ [name]: name });
    await fixture.must('land');
    assert.deepEqual(codesOf(await fixture.call('undo', { id: 'M1' })), ['checks-failed']);
    fixture.configure({ 'checks.commands': ['false', 'test -e library'] });
    assert.deepEqual(codesOf(await fixture.call('undo', { id: 'M1' })), ['checks-failed']);
    fixture.configure({ 'checks.commands': ['false'] });
    await fixture.must('undo', { id: 'M1' });
  });
});

describe('branch.template', () => {
  it('names the branch, and gets the id where a name is taken', async () => {
    const fixture = await TowerFixture.create(undefined, { 'branch.template': 'feat/{slug}' });
    assert.deepEqual(
      [(await fixture.start(['a'])).branch, (await fixture.start(['b'])).branch],
      ['feat/work', 'feat/work-m2'],
    );
    for (const wrong of ['a b/{id}', '-{id}', '{id}.lock', 'a..{id}', '{id}/', '{name}']) {
      fixture.configure({ 'branch.template': wrong });
      await failsWith(fixture.call('status'), 'config-invalid', /branch\.template/);
    }
  });
});
