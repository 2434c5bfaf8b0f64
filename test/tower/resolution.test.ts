import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { dropsBothSides, isEdited, linesWritten } from '../../src/tower/rules/conflicts';
import { undoneLine } from '../../src/tower/rules/undone-lines';
import { createRepository } from '../support/repository';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

const text = (...lines: string[]) => lines.map((line) => `${line}\n`).join('');
const shared = (first: string, ...last: string[]) => text(first, 'two', 'three', 'four', ...last);
const PICTURE = Buffer.from([0, 1, 2]);

/** A mission in the middle of a merge. The first line of a.txt conflicts, and all else came in cleanly. */
async function resolving() {
  const fixture = await TowerFixture.create({ 'a.txt': shared('one'), 'b.txt': text('b'), 'old.txt': 'old' });
  const job = await fixture.completed({ 'a.txt': shared('mine') }, ['**']);
  fixture.repo.git('rm', 'old.txt');
  fixture.repo.commit({
    'a.txt': shared('theirs', 'const limit = readLimit(config);'),
    'b.txt': text('b', 'from a teammate'),
    'new.png': PICTURE,
  });
  await fixture.must('rebase', { id: job.id, resolve: true });
  const commit = () => fixture.call('commit', { message: 'Resolve' }, job.worker);
  return { fixture, ...job, commit };
}
const RESOLVED = { 'a.txt': shared('both', 'const limit = readLimit(config);') };

describe('a conflict that is being resolved', () => {
  it('tells the incoming files from the own, and discards only back to the merge', async () => {
    const { fixture, id, tree, commit } = await resolving();
    const lists = async () => {
      const { uncommitted, merge } = await fixture.tower.missionDetail(id);
      return [uncommitted, merge.incoming];
    };
    assert.deepEqual(await lists(), [['a.txt'], ['b.txt', 'new.png', 'old.txt']]);
    await failsWith(fixture.call('discard', { id, paths: ['b.txt'] }), 'invalid-argument', /came in with/);

    tree.write({ ...RESOLVED, 'b.txt': 'edited', 'stray.txt': 'stray' });
    assert.deepEqual(await lists(), [
      ['b.txt', 'a.txt', 'stray.txt'],
      ['new.png', 'old.txt'],
    ]);
    const { uncommitted } = await fixture.must('discard', { id, paths: ['b.txt', 'stray.txt'] });
    assert.deepEqual([uncommitted, tree.read('b.txt')], [['a.txt'], text('b', 'from a teammate')]);

    await fixture.must('discard', { id, paths: ['a.txt'] });
    assert.match(tree.git('status', '--short', 'a.txt') + tree.read('a.txt'), /^UU a\.txt<{7}/);
    tree.write(RESOLVED);
    assert.equal((await commit()).ok, true);
  });

  it('may keep a deletion, or a folder in the place of a file, and leaves a submodule to the base', async () => {
    const library = createRepository({ version: '1' }, 'library');
    const fixture = await TowerFixture.create({ gone: text('one') });
    fixture.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'library');
    fixture.repo.commit({});
    const { id, tree, worker } = await fixture.start(['**']);
    tree.git('rm', 'gone');
    tree.commit({ place: text('my file') });
    library.commit({ version: '2' });
    fixture.repo.git('-C', 'library', 'pull');
    fixture.repo.commit({ gone: text('one', 'two'), 'place/x': text('theirs') });
    await fixture.must('rebase', { id, resolve: true });
    assert.deepEqual((await fixture.tower.missionDetail(id)).uncommitted, ['gone', 'place~HEAD']);
    tree.git('rm', '--force', 'gone', 'place~HEAD');
    await fixture.must('commit', { message: 'Resolve' }, worker);
    assert.equal(tree.git('rev-parse', 'HEAD:library'), library.head());
  });

  it("may leave out another branch's work, but not the base's that came with it", async () => {
    const wide = (content: string) => Buffer.from(`\ufeff${content}`, 'utf16le');
    const fixture = await TowerFixture.create();
    fixture.repo.commit({ 'wide.txt': wide('x\n') });
    const { id, tree, worker } = await fixture.start(['**']);
    tree.commit({ 'mine.txt': 'mine' });
    fixture.repo.commit({ 'wide.txt': wide('x\nteammate\n') });
    fixture.repo.git('switch', '--create', 'side');
    fixture.repo.commit({ 'debug.txt': 'debug' });
    fixture.repo.git('switch', 'main');
    tree.git('merge', '--no-commit', 'side');
    tree.git('rm', '--force', 'debug.txt');
    tree.write({ 'wide.txt': wide('x\nother\n') });
    assert.deepEqual((await fixture.call('commit', { message: 'Merge' }, worker)).blockers[0].files, [
      'wide.txt',
    ]);
    tree.commit({});
    assert.deepEqual(await fixture.gates(id), ['mission-not-completed', 'undoes-base']);
  });

  it('is not committed while it undoes work of the base, and the remedy brings that back', async () => {
    const { fixture, id, tree, worker, commit } = await resolving();
    tree.git('checkout', 'HEAD', '--', 'a.txt', 'b.txt', 'old.txt');
    rmSync(join(tree.path, 'new.png'));
    const [{ code, files, detail, actions }] = (await commit()).blockers;
    assert.deepEqual([code, files], ['undoes-base', ['a.txt', 'b.txt', 'new.png', 'old.txt']]);
    assert.match(detail, /a\.txt \(`const limit = readLimit\(config\);`\)/);

    await fixture.must('discard', actions[0].arguments, worker);
    tree.write({ 'a.txt': shared('mine', 'const limit = readLimit(settings);') });
    assert.equal((await commit()).ok, true);
    await fixture.complete({ worker });
    await fixture.must('merge', { id });
    const { repo } = fixture;
    assert.deepEqual(
      [repo.read('b.txt'), repo.has('new.png'), repo.has('old.txt')],
      [text('b', 'from a teammate'), true, false],
    );
  });

  it('does not land where git committed such a resolution, until a commit has mended it', async () => {
    const { fixture, id, tree, worker } = await resolving();
    tree.commit({ ...RESOLVED, 'b.txt': text('b') });
    await fixture.must('inbox', {}, worker);
    assert.deepEqual(codesOf(await fixture.call('complete', { report: 'Done.' }, worker)), ['undoes-base']);
    tree.commit({ 'b.txt': text('b', 'something else') });
    fixture.repo.commit({ 'c.txt': 'c' });
    assert.deepEqual(codesOf(await fixture.call('rebase', { id })), ['undoes-base']);
    assert.ok((await fixture.gates(id)).includes('undoes-base'));

    // In a commit of its own, the same change is the mission's, and is reviewed as such.
    tree.commit({ 'b.txt': text('b', 'from a teammate') });
    tree.commit({ 'b.txt': text('b') });
    await fixture.complete({ worker });
  });
});

describe('the lines of a resolution', () => {
  const line = fc.constantFrom('alpha', 'beta', 'gamma', 'delta', '}', '');
  const lines = fc.array(line, { maxLength: 4 });
  const merges = fc.record({
    before: lines,
    mine: lines,
    theirs: lines,
    after: lines,
  });
  const options = { seed: 18, numRuns: 300 };

  /** The base has replaced `old line` with `new thing`, outside the conflict. */
  function undone({ before, mine, theirs, after }, choice: string[], end: string[]) {
    const file = (middle: string[], last: string[]) => text(...before, ...middle, ...after, ...last);
    const versions = {
      ours: file(mine, ['old line']),
      automatic: file(
        ['<<<<<<< a', ...mine, '||||||| b', 'beta', '=======', ...theirs, '>>>>>>> c'],
        ['new thing'],
      ),
      resolved: file(choice, end),
    };
    return undoneLine(versions, new Set(linesWritten(versions)));
  }

  it('may be any choice within the conflict, with the rest kept, indented or adapted', () => {
    fc.assert(
      fc.property(
        merges,
        fc.nat(3),
        fc.constantFrom('new thing', '  new thing', 'new thing(here)'),
        (merge, side, end) => {
          const choice = [[], merge.mine, merge.theirs, [...merge.theirs, ...merge.mine]][side];
          assert.equal(undone(merge, choice, [end]), undefined);
        },
      ),
      options,
    );
  });

  it('are judged where they stand', () => {
    const conflict = (size = 7) => [
      `${'<'.repeat(size)} a`,
      'mine',
      '='.repeat(size),
      'theirs',
      `${'>'.repeat(size)} b`,
    ];
    const judge = (ours: string[], automatic: string[], resolved: string[], theirs?: string[]) =>
      undoneLine(
        {
          ours: text(...ours),
          automatic: text(...automatic),
          resolved: text(...resolved),
          theirs: theirs && text(...theirs),
        },
        new Set(),
      );
    const [guard, use] = ["import csrf from 'csrf';", "import x from 'x';"];
    assert.equal(judge(['mine'], conflict(32), ['mine', 'theirs']), undefined);
    assert.equal(
      judge(['mine', 'a'], [...conflict(), 'a', guard], ["import csrf2 from 'csrf';", 'a']),
      guard,
    );
    assert.equal(judge([use, 'a', 'b'], [use, 'a', use, 'b'], [use, 'a', 'b'], ['a', use, 'b']), undefined);
    assert.equal(judge([use, 'a', 'b'], [use, 'a', use, 'b'], [use, 'a', 'b'], [use, 'a', use, 'b']), use);
    for (const rearranged of [
      ['check()', 'run()'],
      ['run()', '  check()'],
    ]) {
      const ours = ['mine', 'a', 'b', 'run()', 'check()'];
      assert.ok(judge(ours, [...conflict(), 'a', 'b', ...rearranged], ours));
      assert.equal(
        judge(ours, [...conflict(), 'a', 'b', ...rearranged], ['both', 'a', 'b', ...rearranged]),
        undefined,
      );
    }
  });

  it('show whether a conflict was touched, and whether either side was taken', () => {
    const conflict = (name: string) =>
      text(`<<<<<<< ${name}`, 'port = 80', '=======', 'port = 443', `>>>>>>> ${name}`);
    const automatic = conflict('a');
    const edited = [conflict('b'), `${automatic}more`];
    assert.deepEqual(
      edited.map((resolved) => isEdited({ automatic, resolved })),
      [false, true],
    );
    assert.deepEqual(
      ['port = 1', 'port = 80', 'port = secure ? 443 : 80'].map((resolved) =>
        dropsBothSides({ automatic, resolved }, 'port = 1'),
      ),
      [true, false, false],
    );
  });

  it('may not drop what the base added, nor bring back what it removed', () => {
    fc.assert(
      fc.property(merges, lines, (merge, choice) => {
        assert.equal(undone(merge, choice, []), 'new thing');
        assert.equal(undone(merge, choice, ['new thing', 'old line']), 'old line');
      }),
      options,
    );
  });
});
