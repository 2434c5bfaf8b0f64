import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { linkSync, lstatSync, readlinkSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ignoredAmong } from '../../src/tower/git/files';
import { Git } from '../../src/tower/git/git';
import { ignoredFiles } from '../../src/tower/git/ignored';
import type { Context } from '../../src/tower/runtime/context';
import { copiesAreCurrent, copyIgnoredFiles, editedCopies } from '../../src/tower/worktrees/copies';
import { recordCopies } from '../../src/tower/worktrees/copy-record';
import { createRepository } from '../support/repository';
import { TowerFixture } from '../support/tower';

const numbered = (folder: string, count: number) =>
  Array.from({ length: count }, (_, n) => `${folder}/${n}.js`);

/** The first hundred files are hashed at once, so those of `lazy` are known by their stamps alone. */
const FIRST = numbered('deps', 100);
const [A, B, C] = numbered('deps/lazy', 3);

async function withCopies(config = {}) {
  const fixture = await TowerFixture.create(
    { '.gitignore': 'deps\n', 'src/a.txt': 'a' },
    { 'worktrees.copy': ['deps/*', '!deps/left-out'], ...config },
  );
  fixture.repo.write(Object.fromEntries([...FIRST, A, B, C, 'deps/left-out/x'].map((path) => [path, 'one'])));
  const { id, tree } = await fixture.start(['src']);
  const { worktree } = (await fixture.project.store.read()).mission(id);
  const context = {
    ...fixture.project,
    config: { 'worktrees.copy': ['deps/*', '!deps/left-out'] },
  } as Context;
  const copies = [context, worktree, id] as const;
  const record = () => new Map<string, string>(JSON.parse(fixture.stateDir.read('missions/M1/copied.json')));
  return { fixture, id, tree, copies, record };
}

describe('a copied folder', () => {
  it('has no work in it until the content of a copy changes', async () => {
    const { fixture, id, tree, copies, record } = await withCopies();
    assert.deepEqual([tree.read(A), tree.has('deps/left-out')], ['one', false]);
    assert.match(record().get(A), /^stamp /);
    fixture.repo.write({ [A]: 'two' });
    rmSync(join(tree.path, B));
    tree.write({ [B]: 'one' });
    assert.deepEqual(await editedCopies(...copies), []);

    const { atimeMs, mtimeMs } = lstatSync(join(tree.path, C));
    tree.write({ [C]: 'two' });
    utimesSync(join(tree.path, C), atimeMs / 1000, mtimeMs / 1000);
    assert.deepEqual(await editedCopies(...copies), [C]);
    await fixture.abandon(id);
    await fixture.must('teardown', { force: true });
    assert.equal(fixture.repo.git('show', `refs/tower/rescue/M1:${C}`), 'two');
  });

  it('counts a rewritten copy as work when the checkout cannot vouch for it', async () => {
    const { fixture, tree, copies } = await withCopies();
    tree.write({ [A]: 'two', [FIRST[0]]: 'one' });
    fixture.repo.write({ [A]: 'two' });
    assert.deepEqual(await editedCopies(...copies), [A]);
    rmSync(join(fixture.repo.path, 'deps'), { recursive: true });
    assert.deepEqual(await editedCopies(...copies), [A]);
    symlinkSync(join(tree.path, 'deps'), join(fixture.repo.path, 'deps'), 'junction');
    assert.deepEqual(await editedCopies(...copies), [A]);
  });

  it('hashes what the set-up installs again, so that the checkout may change afterwards', async () => {
    const { fixture, copies } = await withCopies({
      'worktrees.setup': [`node -e "fs.writeFileSync('${A}', 'one'); fs.writeFileSync('${B}', 'filled in')"`],
    });
    fixture.repo.write({ [A]: 'two' });
    assert.deepEqual(await editedCopies(...copies), []);
  });

  it('hashes a copy that the clock of the disk has not passed yet', async () => {
    const { tree, copies, record } = await withCopies();
    const entries = new Map([...FIRST, A].map((path) => [path, lstatSync(join(tree.path, path))]));
    entries.get(A).ctimeMs += 60_000;
    await recordCopies(...copies, entries);
    assert.equal(record().get(A), createHash('sha256').update('one').digest('hex'));
  });

  it('is judged by a record that holds digests alone', async () => {
    const { fixture, tree, copies } = await withCopies();
    const digest = createHash('sha256').update('one').digest('hex');
    fixture.stateDir.write({
      'missions/M1/copied.json': JSON.stringify([A, B].map((path) => [path, digest])),
    });
    tree.write({ [B]: 'two' });
    assert.deepEqual(await editedCopies(...copies), [B]);
  });

  it('gets new files and links later, and keeps what it has', async () => {
    const { fixture, tree, copies } = await withCopies();
    const large = Buffer.alloc(2 ** 20 + 1, 'x');
    tree.write({ [A]: 'mine' });
    fixture.repo.write({ 'deps/large': large });
    symlinkSync('nowhere', join(fixture.repo.path, 'deps/link'));
    await copyIgnoredFiles(...copies);
    assert.deepEqual(
      [
        tree.read(A),
        readlinkSync(join(tree.path, 'deps/link')),
        tree.read('deps/large') === large.toString(),
      ],
      ['mine', 'nowhere', true],
    );
    assert.deepEqual(await editedCopies(...copies), [A]);
  });

  it('is recorded by the next try, if a crash came before its record', async () => {
    const { fixture, tree, copies } = await withCopies();
    rmSync(join(fixture.stateDir.path, 'missions/M1/copied.json'));
    await copyIgnoredFiles(...copies);
    tree.write({ [A]: 'two' });
    assert.deepEqual(await editedCopies(...copies), [A]);
  });

  it('is current until a file of the checkout comes or changes', async () => {
    const { fixture, tree, copies } = await withCopies();
    tree.write({ [A]: 'mine' });
    assert.equal(await copiesAreCurrent(...copies), true);
    fixture.repo.write({ 'deps/new': '' });
    assert.equal(await copiesAreCurrent(...copies), false);
    rmSync(join(fixture.repo.path, 'deps/new'));
    assert.equal(await copiesAreCurrent(...copies), true);
    fixture.repo.write({ [B]: 'two' });
    await copyIgnoredFiles(...copies);
    assert.equal(await copiesAreCurrent(...copies), false);
  });
});

describe('asking git about folders first', () => {
  it('finds the same ignored files as asking about each', async () => {
    const repo = createRepository({ 'a/tracked': '' });
    const git = new Git(repo.path);
    const files = [
      'top',
      'a/tracked',
      ...['a', 'a/b', 'a/b/c', ':d'].flatMap((folder) => numbered(folder, 201)),
    ];
    for (const patterns of [
      'a/ :d',
      'b/',
      'a/* !a/7.js',
      '* !*/ !7.js',
      'a/** !a/b/',
      '*/ !a/',
      'b !b/',
      '*.js',
      'x\r \r y\r',
      '/',
    ]) {
      repo.write({ '.gitignore': patterns.replaceAll(' ', '\n') });
      assert.deepEqual(await ignoredFiles(git, files), await ignoredAmong(git, files), patterns);
    }
  });
});

describe("doctor's sizes", () => {
  it('count a file with several hard links once', async () => {
    const fixture = await TowerFixture.create();
    const [{ tree: first }, { tree: second }] = [await fixture.start(['a']), await fixture.start(['b'])];
    const sizes = async () => (await fixture.must('doctor')).worktrees.map(({ bytes }) => bytes);
    const before = await sizes();
    first.write({ shared: 'x'.repeat(1000) });
    second.write({ 'deep/own': 'x'.repeat(30) });
    for (const { path } of [first, second]) linkSync(join(first.path, 'shared'), join(path, 'link'));
    assert.deepEqual(await sizes(), [before[0] + 1000, before[1] + 30]);
  });
});
