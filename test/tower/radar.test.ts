import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { footprintOf } from '../../src/tower/queries/footprints';
import { conflictsAmongOpen } from '../../src/tower/queries/radar';
import { conflictsByEdits } from '../../src/tower/queries/shared-files';
import { type Files, importBranches, radarOnMovingBase } from '../support/branches';
import type { Folder } from '../support/repository';
import { TowerFixture } from '../support/tower';

describe('the conflict radar', () => {
  const conflicts = async (fixture) =>
    (await fixture.must('status')).missions.map((mission) => mission.conflicts);
  const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n';

  it('sees a conflict as soon as both have committed, and not a mere shared file', async () => {
    const fixture = await TowerFixture.create({ 'a.txt': LINES });
    const jobs = [
      await fixture.start(['a.txt']),
      await fixture.start(['a.txt']),
      await fixture.start(['a.txt']),
    ];
    jobs[0].tree.commit({ 'a.txt': LINES.replace('1', 'one') });
    jobs[2].tree.commit({ 'a.txt': LINES.replace('8', 'eight') });
    assert.deepEqual(await conflicts(fixture), [[], [], []]);
    jobs[1].tree.commit({ 'a.txt': LINES.replace('1', 'uno') });
    const files = ['a.txt'];
    assert.deepEqual(await conflicts(fixture), [[{ with: 'M2', files }], [{ with: 'M1', files }], []]);

    await fixture.complete(jobs[0]);
    assert.deepEqual((await fixture.must('merge', { id: 'M1' })).conflicts, [{ with: 'M2', files }]);
    assert.deepEqual(await conflicts(fixture), [[{ with: 'main', files }], [], []]);
    assert.deepEqual(
      jobs.map(({ tree }) => tree.git('status', '--porcelain')),
      ['', '', ''],
    );
  });

  it('sees a file against a folder, and a new file in a renamed folder', async () => {
    const fixture = await TowerFixture.create({ 'old/inner/a.txt': LINES });
    const jobs = [];
    for (const files of [{ x: 'file' }, { 'x/y': 'folder' }, { 'old/b.txt': 'new' }, undefined]) {
      const job = await fixture.start(['**']);
      if (!files) job.tree.git('mv', 'old', 'new');
      job.tree.commit(files ?? {});
      jobs.push(job);
    }
    assert.deepEqual(
      (await conflicts(fixture)).map((found) => found.map((each) => each.with)),
      [['M2'], ['M1'], ['M4'], ['M3']],
    );
  });
});

function gitsConflicts(repo: Folder, a: string, b: string) {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', ...[a, b].sort()];
  const { stdout } = spawnSync('git', args, { cwd: repo.path, encoding: 'utf8' });
  assert.ok(stdout, 'git tried the merge');
  return [...new Set(stdout.trim().split('\n').slice(1))];
}

const pairsOf = <T>(items: T[]) => items.flatMap((a, i) => items.slice(i + 1).map((b) => [a, b] as const));

describe('the conflict radar, against a merge of every pair', () => {
  const seed = 20;
  // So few different lines that a diff can be made in many ways.
  const line = fc.constantFrom('{\n', '}\n', '\n', '  a\n', '  b\r\n', '-- é\n', '@@ -1 +1 @@\n');
  const edit = fc.tuple(fc.nat(24), fc.nat(2), fc.array(line, { maxLength: 2 }));
  const edits = fc.array(edit, { minLength: 1, maxLength: 2 });
  const applied = (text: string, some: [number, number, string[]][]) =>
    some
      .reduce((lines, [at, count, added]) => lines.toSpliced(at, count, ...added), text.split(/(?<=\n)/))
      .join('');
  const text = fc.array(line, { minLength: 24, maxLength: 24 }).map((lines) => lines.join(''));

  it('judges edits to shared files as git does, nearly always without a merge', async () => {
    const { repo, project } = await TowerFixture.create();
    const names = Array.from({ length: 30 }, (_, index) => `file-${index}`);
    const originals = fc
      .sample(text, { seed, numRuns: names.length })
      .map((t, i) => (i % 3 ? t : t.trimEnd()));
    const drawn = fc.sample(edits, { seed, numRuns: 12 * names.length });
    const versions = Array.from({ length: 12 }, (_, side) =>
      Object.fromEntries(
        names.map((name, i) => [name, applied(originals[i], drawn[side * names.length + i])]),
      ),
    );
    const [start, ...tips] = importBranches(repo, [
      { name: 'start', parents: [], files: Object.fromEntries(names.map((name, i) => [name, originals[i]])) },
      ...versions.map((files, side) => ({ name: `side-${side}`, parents: ['start'], files })),
    ]);
    const pairs = pairsOf(await Promise.all(tips.map((tip) => footprintOf(project.history, start, tip))));
    const found = await conflictsByEdits(project, pairs);
    const judged = [...found].map(([[a, b], files]) => ({ a, b, files }));
    for (const { a, b, files } of judged) assert.deepEqual(files, gitsConflicts(repo, a.to, b.to));
    assert.ok(judged.length > 0.9 * pairs.length, `${judged.length} of ${pairs.length}`);
    assert.ok(judged.some(({ files }) => files.length > 0 && files.length < names.length));
  });

  it('agrees on renames, folders, merge drivers, binary files and different starts', async () => {
    const fixture = await TowerFixture.create({ '.gitattributes': 'union merge=union\nwhole -merge\n' });
    const { repo, project } = fixture;
    const [lock, moved] = fc.sample(text, { seed, numRuns: 2 });
    const first = { lock, union: lock, whole: lock, binary: `\0${lock}`, 'old/in/a': moved, spare: 'x\n' };
    const starts = { first, second: { ...first, lock: `new\n${lock}`, later: 'x\n' } };
    const drawn = fc.sample(edits, { seed, numRuns: 200 });
    const change = (name: string) => (files: Files) => ({
      ...files,
      [name]: applied(files[name], drawn.pop()!),
    });
    const without = (files: Files, name: string) =>
      Object.fromEntries(Object.entries(files).filter(([path]) => path !== name));
    const kinds = [
      ...['union', 'whole', 'binary', 'old/in/a'].flatMap((name) => [change(name), change(name)]),
      (files) => ({ ...without(files, 'old/in/a'), 'new/in/a': moved }),
      (files) => without(files, 'lock'),
      ...['old/b', 'x', 'x/y'].map((name) => (files) => ({ ...files, [name]: name })),
    ];
    const coins = fc.sample(fc.nat(3), { seed, numRuns: kinds.length });
    const sides = kinds.map((kind, index) => {
      const start = coins[index] ? 'first' : 'second';
      // Some build on the mission before them, so that their merge base is not a start.
      const parents = index % 5 === 1 && !coins[index] === !coins[index - 1] ? [`M${index - 1}`] : [start];
      return {
        name: `M${index}`,
        start,
        parents,
        files: kind(index % 4 ? change('lock')(starts[start]) : starts[start]),
      };
    });
    const [firstTip, secondTip, ...tips] = importBranches(repo, [
      { name: 'first', parents: [], files: starts.first },
      { name: 'second', parents: ['first'], files: starts.second },
      ...sides,
    ]);
    const missions = sides.map(({ name, start }) => ({
      id: name,
      worktree: { branch: name, baseCommit: start === 'first' ? firstTip : secondTip },
    }));
    const ledger = { openMissions: missions, baseOf: () => 'second', branchesOf: () => ['*'] };
    const shown = missions.slice(2);
    const found = await conflictsAmongOpen(project, ledger as never, shown as never);

    const own = missions.map(({ worktree }, index) =>
      repo.git('diff', '--name-only', '--no-renames', worktree.baseCommit, tips[index]).split('\n'),
    );
    for (const [a, b] of pairsOf([...missions.keys()])) {
      const expected = gitsConflicts(repo, tips[a], tips[b]).filter(
        (file) => sides[a].start === sides[b].start || own[a].includes(file) === own[b].includes(file),
      );
      for (const [one, other] of [
        [a, b],
        [b, a],
      ].filter(([one]) => one >= 2)) {
        const files = found.get(`M${one}`)!.find((each) => each.with === `M${other}`)?.files ?? [];
        assert.deepEqual(files, expected, `M${one} with M${other}`);
      }
    }
    assert.deepEqual(
      [...found.keys()],
      shown.map(({ id }) => id),
    );
  });
});

describe('the conflict radar, with many missions', () => {
  it('starts few processes though the base moved after each mission, and judges no pair twice', async () => {
    const fixture = await TowerFixture.create();
    const lock = (place?: number, text = '') =>
      Array.from({ length: 40 }, (_, line) => `${line === place ? text : line}\n`).join('');
    const numbers = [...Array(80).keys()];
    const ask = radarOnMovingBase(
      fixture,
      numbers.map((n) => ({
        // The base moves a file, so that git must also be asked for renamed folders.
        base: { lock: lock(), [n % 2 ? `notes/${n}` : `notes-${n}/a`]: 'x' },
        mission: { lock: lock((n % 10) * 4, `M${n}`) },
      })),
    );
    const { conflicts, processes } = await ask(80);
    for (const n of numbers) {
      const rivals = numbers.filter((other) => other !== n && other % 10 === n % 10);
      assert.deepEqual(
        conflicts.get(`M${n}`),
        rivals.map((other) => ({ with: `M${other}`, files: ['lock'] })),
      );
    }
    assert.ok(processes < 2 * numbers.length, `${processes} processes for 3,160 pairs`);
    assert.deepEqual(await ask(80), { conflicts, processes: 1 });

    fixture.repo.git('branch', '--force', 'M0', 'M10');
    const rivals = (await ask(80)).conflicts.get('M10')!.map((each) => each.with);
    assert.deepEqual(rivals, ['M20', 'M30', 'M40', 'M50', 'M60', 'M70']);
  });
});
