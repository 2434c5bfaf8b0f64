import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { MOST_PATHSPECS } from '../../src/tower/git/files';
import { ancestry } from '../../src/tower/rules/scope';
import { shortCover } from '../../src/tower/rules/short-lists';
import { withEnvironment } from '../support/git-shim';
import { scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

const many = (nameOf: (index: number) => string, count = 600) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [nameOf(index), `${index}\n`]));
const sizeOf = (result: unknown) => JSON.stringify(result).length;

describe('a commit of many files', () => {
  it('takes every kind of change, as `git add` would', async () => {
    const fixture = await TowerFixture.create(
      many((n) => ['gone', 'mode', 'file', 'dir/a', 'link/a', 'far/a'][n], 6),
    );
    const { tree, worker } = await fixture.start(['**']);
    const at = (path: string) => join(tree.path, path);
    tree.git('sparse-checkout', 'set', '--sparse-index', 'dir', 'link');
    for (const path of ['gone', 'file', 'dir', 'link']) rmSync(at(path), { recursive: true });
    tree.write({
      ...many((n) => `new/[${n}] *`, MOST_PATHSPECS),
      'file/a': 'a',
      dir: 'a',
      ':odd\n': 'a',
      'far/b': 'b',
    });
    symlinkSync('file', at('link'));
    chmodSync(at('mode'), 0o755);
    tree.git('init', '-q', 'nested');
    tree.git(
      '-C',
      'nested',
      '-c',
      'user.name=a',
      '-c',
      'user.email=a@b',
      'commit',
      '-qm',
      'a',
      '--allow-empty',
    );
    tree.git('add', '--all', '--sparse');
    const expected = tree.git('write-tree');
    tree.git('reset', '-q');

    await fixture.must('commit', { message: 'All' }, worker);
    assert.equal(tree.git('rev-parse', 'HEAD^{tree}'), expected);
    assert.equal(tree.git('status', '--porcelain'), '');
  });

  it('gives git no pathspecs, with paths or in a discard, and leaves the rest staged', async () => {
    const [kept, dropped] = [many((n) => `a/${n}`, 1000), many((n) => `b/${n}`, 300)];
    const fixture = await TowerFixture.create(dropped);
    const { id, tree, worker } = await fixture.start(['**']);
    tree.write({ ...kept, ...many((n) => `b/${n + 1}`, 300) });
    tree.git('add', 'b');
    const trace = join(scratchFolder(), 'trace');
    await withEnvironment({ GIT_TRACE: trace }, async () => {
      await fixture.must('commit', { message: 'Some', paths: Object.keys(kept) }, worker);
      assert.equal(tree.git('show', '--name-only', '--format='), Object.keys(kept).sort().join('\n'));
      assert.equal(tree.git('diff', '--cached', '--name-only').split('\n').length, 300);
      await fixture.must('discard', { missionId: id, paths: ['b'] });
    });
    assert.equal(tree.git('status', '--porcelain'), '');
    assert.doesNotMatch(readFileSync(trace, 'utf8'), /--pathspec-from-file/);
  });
});

describe('a refusal about many files', () => {
  for (const [where, scope, nameOf] of [
    ['in a folder of their own', ['src/*.ts'], (n) => `src/build/${n % 50}/${n}.js`],
    ['mixed with its own', ['src/*.ts'], (n) => `src/${n}.js`],
    ['with long names', ['src'], (n) => `out/${'x'.repeat(200)}${n}`],
  ] as const) {
    it(`${where} is short, stores no object, and its remedy works`, async () => {
      const fixture = await TowerFixture.create();
      const { tree, worker } = await fixture.start([...scope]);
      tree.write({ ...many(nameOf), 'src/work.ts': 'work' });
      const objects = tree.git('count-objects');

      const refusal = await fixture.call('commit', { message: 'Work' }, worker);
      assert.deepEqual(codesOf(refusal), ['out-of-scope']);
      assert.ok(sizeOf(refusal) < 5000, `${sizeOf(refusal)} characters`);
      assert.equal(tree.git('count-objects'), objects);

      const [{ files, moreFiles, actions }] = refusal.blockers;
      assert.equal(files.length + moreFiles, 600);
      await fixture.callUntyped(actions[0].operation, actions[0].arguments, worker);
      assert.deepEqual((await fixture.must('commit', { message: 'Work' }, worker)).files, ['src/work.ts']);
    });
  }

  it('is short from complete, preflight, status and land, and whole in the editor', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree, worker } = await fixture.completed(
      many((n) => `vendor/library/${n}.js`),
      ['src'],
    );
    const results: unknown[] = [await fixture.call('land')];
    tree.write(many((n) => `cache/library/${n}.js`));
    results.push(
      await fixture.call('preflight', { missionId: id }),
      await fixture.call('status', { includeGate: true }),
      await fixture.call('inbox', {}, worker),
      await fixture.call('complete', { report: 'Done.' }, worker),
    );
    assert.deepEqual(
      results.map(sizeOf).filter((size) => size > 5000),
      [],
    );
    const [{ blockers }] = (await fixture.tower.overview()).missions;
    assert.equal(blockers.find(({ code }) => code === 'out-of-scope').files.length, 600);
  });

  it('spares a file outside the scope that is put back as the base has it, and no other', async () => {
    const fixture = await TowerFixture.create(
      many((n) => ['back', 'staged', 'edited', 'mode', 'gone'][n], 5),
    );
    const { tree, worker } = await fixture.start(['src']);
    tree.commit({ back: 'x', staged: 'x', edited: 'x', added: 'x', untracked: 'x' });
    tree.write({ back: '0\n', staged: '1\n', edited: 'y' });
    tree.git('add', 'staged');
    tree.git('rm', '-q', '--cached', 'untracked');
    for (const path of ['added', 'gone']) rmSync(join(tree.path, path));
    chmodSync(join(tree.path, 'mode'), 0o755);
    const { blockers } = await fixture.call('commit', { message: 'Work' }, worker);
    assert.deepEqual(blockers[0].files.toSorted(), ['edited', 'gone', 'mode', 'untracked']);
    assert.ok(existsSync(join(tree.path, 'untracked')));
  });

  it('names folders that hold every stray and nothing else', () => {
    const folder = fc
      .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 })
      .map((names) => names.join('/'));
    const property = fc.property(
      fc.array(folder, { minLength: 1 }),
      fc.array(folder),
      (strayIn, othersIn) => {
        const strays = Object.keys(many((n) => `${strayIn[n % strayIn.length]}/${n}`, 300));
        const others = othersIn.map((path) => `${path}/kept`);
        const cover = shortCover(strays, others);
        fc.pre(cover !== undefined);
        const isCovered = (path: string) => ancestry(path).some((part) => cover.includes(part));
        return strays.every(isCovered) && !others.some(isCovered);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
