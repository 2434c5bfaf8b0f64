import assert from 'node:assert/strict';
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const FILES = {
  'a.txt': 'a\n',
  'b.txt': 'b\n',
  'gone.txt': 'gone\n',
  'mine.txt': 'mine\n',
  '.gitignore': '*.local\n',
};

async function ready(changes = { 'a.txt': 'theirs\n', 'new/file.txt': 'new\n' }) {
  const fixture = await TowerFixture.create(FILES);
  return { fixture, repo: fixture.repo, ...(await fixture.completed(changes, ['**'])) };
}

describe("the user's own work", () => {
  for (const [outcome, hook, codes] of [
    ['succeeds', 'exit 0', []],
    ['fails', 'exit 1', ['merge-hook-failed']],
  ]) {
    it(`keeps an unrelated edit, and the stash, when the merge ${outcome}`, async () => {
      const { fixture, repo, id } = await ready();
      repo.write({ 'b.txt': 'stashed\n' });
      repo.git('stash');
      const stash = repo.git('stash', 'list', '--format=%H');
      repo.write({ 'mine.txt': 'edited\n', 'notes.txt': 'untracked\n', 'key.local': 'ignored\n' });
      fixture.hook('pre-merge-commit', hook);

      assert.deepEqual(codesOf(await fixture.call('merge', { id })), codes);
      assert.equal(repo.git('status', '--porcelain', '--ignored'), ' M mine.txt\n?? notes.txt\n!! key.local');
      assert.equal(repo.read('mine.txt'), 'edited\n');
      assert.equal(repo.git('stash', 'list', '--format=%H'), stash);
    });
  }

  it('keeps an unrelated staged edit staged, and names one that is in the way', async () => {
    const { fixture, repo, id } = await ready();
    repo.write({ 'mine.txt': 'staged\n', 'a.txt': 'staged\n' });
    repo.git('add', '.');
    const [blocker, ...rest] = (await fixture.call('preflight', { id })).blockers;
    assert.deepEqual([blocker.code, blocker.files, rest], ['base-dirty', ['a.txt'], []]);
    assert.ok(blocker.detail.includes(repo.path));
    repo.git('restore', '--staged', '--worktree', 'a.txt');
    await fixture.must('merge', { id });
    assert.deepEqual(
      [repo.git('status', '--porcelain'), repo.git('show', 'HEAD:mine.txt')],
      ['M  mine.txt', 'mine'],
    );
  });

  for (const flag of ['--assume-unchanged', '--skip-worktree']) {
    it(`keeps an edit that ${flag} hides, through a landing and an undo`, async () => {
      const { fixture, repo, id } = await ready();
      const hide = () => [repo.git('update-index', flag, 'a.txt'), repo.write({ 'a.txt': 'my setting\n' })];
      hide();
      assert.deepEqual(
        [codesOf(await fixture.call('land')), repo.read('a.txt')],
        [['base-dirty'], 'my setting\n'],
      );
      repo.git('update-index', flag.replace('--', '--no-'), 'a.txt');
      repo.git('restore', 'a.txt');
      await fixture.must('land');
      hide();
      assert.deepEqual(
        [codesOf(await fixture.call('undo', { id })), repo.read('a.txt')],
        [['base-dirty'], 'my setting\n'],
      );
    });
  }

  it('does not take a file whose bytes equal its blob for an edit', async () => {
    const fixture = await TowerFixture.create({ 'run.cmd': 'one\r\n', 'other.cmd': 'two\r\n' });
    const { repo } = fixture;
    repo.write({ '.gitattributes': '*.cmd text eol=lf\n' });
    const [longAgo, soon] = [new Date(0), new Date(Date.now() + 60_000)];
    const touch = ({ path }, time) =>
      ['run.cmd', 'other.cmd'].forEach((name) => utimesSync(join(path, name), time, time));
    touch(repo, longAgo);
    repo.git('add', '.gitattributes');
    repo.git('commit', '-m', 'Normalise');
    const [first, second] = [await fixture.start(['run.cmd']), await fixture.start(['new'])];
    for (const [{ tree, worker }, name] of [
      [first, 'run.cmd'],
      [second, 'new'],
    ]) {
      touch(tree, soon);
      tree.write({ [name]: 'changed\n' });
      assert.deepEqual((await fixture.must('commit', { message: 'Work' }, worker)).files, [name]);
      await fixture.complete({ worker });
    }
    touch(repo, soon);
    assert.match(repo.git('status', '--porcelain'), /run\.cmd/);
    await fixture.must('merge', { id: first.id });
    await fixture.must('rebase', { id: second.id });
    assert.deepEqual(
      [repo.read('run.cmd'), second.tree.read('run.cmd'), repo.read('other.cmd')],
      ['changed\n', 'changed\n', 'two\r\n'],
    );
  });

  for (const [what, mine, theirs] of [
    ['an ignored file', 'key.local', 'key.local'],
    ['an untracked file', 'notes.txt', 'notes.txt'],
    ['an ignored file where a folder is to go', 'key.local', 'key.local/inside.txt'],
    ['an ignored file in a folder where a file is to go', 'cache/key.local', 'cache'],
  ]) {
    it(`never overwrites ${what}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const job = await fixture.start(['**']);
      job.tree.write({ [theirs]: 'theirs' });
      job.tree.git('add', '--force', theirs);
      job.tree.git('commit', '-m', 'Add it');
      await fixture.complete(job);
      fixture.repo.write({ [mine]: 'secret' });

      const { blockers } = await fixture.call('merge', { id: job.id });
      assert.deepEqual(
        blockers.map(({ code, files }) => [code, files]),
        [['base-dirty', [mine]]],
      );
      assert.equal(fixture.repo.read(mine), 'secret');
    });
  }

  it('lets a tracked file become a folder, and a folder a file', async () => {
    const fixture = await TowerFixture.create({ one: '1', 'two/inner': '2' });
    const job = await fixture.start(['**']);
    job.tree.git('rm', '-r', 'one', 'two');
    job.tree.commit({ 'one/inner': '1', two: '2' });
    await fixture.complete(job);
    const hook = fixture.hook('pre-merge-commit', 'exit 1');
    assert.deepEqual(codesOf(await fixture.call('merge', { id: job.id })), ['merge-hook-failed']);
    assert.equal(fixture.repo.git('status', '--porcelain'), '');
    rmSync(hook);
    await fixture.must('merge', { id: job.id });
    assert.equal(fixture.repo.read('two'), '2');
  });

  it('says where the checkout and the base are, and switches nothing', async () => {
    const { fixture, repo, id } = await ready();
    repo.git('switch', '--detach');
    assert.match((await fixture.call('merge', { id })).blockers[0].detail, /detached HEAD/);

    repo.git('switch', '-c', 'topic');
    const elsewhere = join(scratchFolder(), 'base');
    repo.git('worktree', 'add', elsewhere, 'main');
    const [blocker] = (await fixture.call('merge', { id })).blockers;
    assert.equal(blocker.code, 'base-wrong-branch');
    assert.ok(
      blocker.detail.includes('topic') && blocker.detail.includes(elsewhere.replaceAll('\\', '/')),
      blocker.detail,
    );
    assert.equal(repo.git('branch', '--show-current'), 'topic');
  });

  describe('while a hook is running', () => {
    async function meanwhile(act) {
      const fixture = await TowerFixture.create(FILES);
      const job = await fixture.start(['**']);
      job.tree.git('rm', 'gone.txt');
      job.tree.commit({
        'a.txt': 'theirs\n',
        'b.txt': 'theirs\n',
        'new/file.txt': 'new\n',
        'new/other.txt': 'other\n',
      });
      await fixture.complete(job);
      const signals = new Folder(scratchFolder());
      fixture.hook(
        'pre-merge-commit',
        `cd '${signals.path}'; touch running; until [ -e go ]; do sleep 0.05; done`,
      );
      const merging = fixture.call('merge', { id: job.id });
      await eventually('the hook', () => signals.has('running'));
      await act(fixture.repo, fixture, job);
      signals.write({ go: '' });
      return { fixture, repo: fixture.repo, ...job, codes: codesOf(await merging) };
    }

    it('keeps what they edit and stage, also in files of the merge', async () => {
      const { repo, codes } = await meanwhile((checkout) => {
        checkout.write({ 'mine.txt': 'staged\n', 'b.txt': 'staged over the merge\n' });
        checkout.git('add', 'mine.txt', 'b.txt');
        checkout.write({ 'mine.txt': 'then edited\n', 'new/other.txt': 'edited over the merge\n' });
      });
      assert.deepEqual(codes, ['base-dirty']);
      assert.equal(repo.git('status', '--porcelain', '-uall'), 'M  b.txt\nMM mine.txt\n?? new/other.txt');
      assert.equal(repo.git('show', ':mine.txt'), 'staged');
      assert.deepEqual(
        ['a.txt', 'gone.txt', 'b.txt', 'mine.txt', 'new/other.txt'].map((name) => repo.read(name)),
        ['a\n', 'gone\n', 'staged over the merge\n', 'then edited\n', 'edited over the merge\n'],
      );
    });

    it('keeps what they commit', async () => {
      let mine;
      const { repo, codes } = await meanwhile((checkout) => {
        checkout.write({ 'mine.txt': 'committed\n' });
        checkout.git('commit', '-m', 'Mine', 'mine.txt');
        mine = checkout.head();
      });
      assert.deepEqual(codes, ['base-moved']);
      assert.equal(repo.head(), mine);
      assert.equal(repo.git('status', '--porcelain'), '');
      assert.equal(repo.has('.git/MERGE_HEAD'), false);
    });

    it('lets other calls go on, and does not merge a mission that is abandoned meanwhile', async () => {
      const { repo, codes } = await meanwhile(async (_, busy, job) => {
        assert.equal(await busy.plan(['docs']), 'M2');
        await busy.abandon(job.id);
      });
      assert.deepEqual([codes, repo.read('a.txt')], [['mission-not-completed'], 'a\n']);
    });
  });

  it('never aborts a merge of their own', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { repo } = fixture;
    repo.git('switch', '-c', 'topic');
    const topic = repo.commit({ 'mine.txt': 'topic\n' });
    repo.git('switch', 'main');
    const { id } = await fixture.completed({ 'a.txt': 'theirs\n' });
    repo.git('merge', '--no-ff', '--no-commit', '--strategy=ours', 'topic');

    assert.deepEqual(codesOf(await fixture.call('merge', { id })), ['base-dirty']);
    assert.equal(repo.read('.git/MERGE_HEAD').trim(), topic);
  });

  it("waits for the editor's index.lock, and reads without taking it", async () => {
    const { fixture, repo, id } = await ready();
    repo.write({ '.git/index.lock': '' });
    assert.deepEqual(await fixture.gates(id), []);
    const merging = fixture.must('merge', { id });
    setTimeout(() => rmSync(join(repo.path, '.git/index.lock')), 400);
    await merging;
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('gives up on an index.lock that stays, and never deletes it', async () => {
    const { fixture, repo, id } = await ready();
    repo.write({ '.git/index.lock': 'theirs' });
    await failsWith(fixture.call('merge', { id }), 'git-failed', /index\.lock/);
    assert.equal(repo.read('.git/index.lock'), 'theirs');
    assert.equal((await fixture.mission(id)).status, 'completed');
  });
});
