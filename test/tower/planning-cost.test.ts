import assert from 'node:assert/strict';
import fc from 'fast-check';
import { inCycles, reachable } from '../../src/tower/rules/dependencies';
import { shapeOf, shapesMeet } from '../../src/tower/rules/glob-shapes';
import { findOverlaps } from '../../src/tower/rules/overlap';
import { makePlan } from '../../src/tower/rules/planning';
import { itemsOf } from '../../src/tower/rules/prefixes';
import { globTest } from '../../src/tower/rules/scope';
import { ShapeIndex } from '../../src/tower/rules/shape-index';
import { TrackedFiles } from '../../src/tower/rules/tracked-files';

const holds = (property) => fc.assert(property, { seed: 1, numRuns: 300 });
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, i) => make(i));
const joined = (names: string[]) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((list) => list.join('/'));
const globs = joined(['a', 'ab', 'b', '*', '**', 'a*', '*b', '?', '[ab]', 'a{a,b}', '{a/b,b}', '😀?']);
const nowhere = { tracked: new TrackedFiles([]), shared: [] };
const missionsOf = (scopes: string[][]) => scopes.map((scope, index) => ({ id: `M${index + 1}`, scope }));

describe('comparing scopes', () => {
  for (const globOf of [
    (i, j) => `src/*-n${i}x${j}.ts`,
    (i, j) => `**/n${i}x${j}.ts`,
    (i, j) => `packages/*/src/feature${i}/part${j}`,
    (i, j) => `**/feature${i}/part${j}-*.{ts,tsx}.snap`,
    (i, j) => `lib${j}/{src,test}/n${i}`,
    (i, j) => [`src/n${i}-*.ts`, `src/*-n${i}.js`, `lib/*-n${i}.ts`, `packages/*/src/n${i}`][j],
  ]) {
    it(`takes a fixed number of steps for each of 500 missions like ${globOf(1, 2)}`, () => {
      const missions = missionsOf(times(500, (i) => times(4, (j) => globOf(i, j))));
      // A mission that ran out of steps would be taken to overlap.
      const overlaps = findOverlaps([], missions, nowhere, 500 * 40);
      assert.deepEqual([...overlaps.values()].flat(), []);
    });
  }

  it('spends nothing on pairs of missions that exist already', () => {
    const existing = missionsOf(times(500, (i) => [`src/*a${i}*`]));
    assert.deepEqual(
      findOverlaps(existing, [{ id: 'M501', scope: ['docs'] }], nowhere, 501 * 10).get('M501'),
      [],
    );
  });

  it('assumes an overlap where it runs out of steps', () => {
    const [first, second] = missionsOf([['*a*/x/**/p.ts'], ['*b*/x/**/q.ts']]);
    assert.deepEqual(findOverlaps([first], [second], nowhere).get('M2'), []);
    assert.deepEqual(findOverlaps([first], [second], nowhere, 0).get('M2'), ['M1']);
  });

  it('passes over no pair that meets', () => {
    const shapes = fc.tuple(globs, fc.boolean()).map(([glob, isFile]) => ({ shape: shapeOf(glob, isFile) }));
    holds(
      fc.property(fc.array(shapes, { minLength: 60 }), shapes, (items, { shape }) => {
        const candidates = new Set(itemsOf(new ShapeIndex(items).candidatesFor(shape, () => undefined)));
        return items.every((item) => candidates.has(item) || !shapesMeet(shape, item.shape, () => undefined));
      }),
    );
  });
});

describe('a large plan', () => {
  it('finds exactly the globs that match no file', () => {
    holds(
      fc.property(globs, fc.array(joined(['a', 'b', 'ab'])), (glob, files) => {
        return new TrackedFiles(files).lacksMatchFor(glob) === !files.some(globTest(glob));
      }),
    );
  });

  it('finds exactly the missions in a cycle', () => {
    const ids = times(7, (index) => `M${index}`);
    holds(
      fc.property(fc.array(fc.subarray(ids, { maxLength: 2 }), { minLength: 7, maxLength: 7 }), (lists) => {
        const depsOf = (id: string) => lists[ids.indexOf(id)];
        const found = inCycles(ids.map((id) => ({ id, deps: depsOf(id) })));
        assert.deepEqual(
          [...found].sort(),
          ids.filter((id) => reachable(id, depsOf).has(id)),
        );
      }),
    );
  });

  it('orders every overlap, and warns of the first hundred of each kind', () => {
    const draft = { title: 't', kind: 'build' as const, scope: ['new'], tasks: [], context: '' };
    const drafts = times(500, () => ({ ...draft, deps: [] }));
    const { missions, warnings } = makePlan(drafts, { ...nowhere, existing: [], lastNumber: 0, at: '' });
    assert.deepEqual(
      missions.slice(1).map(({ deps }) => deps),
      times(499, (index) => [`M${index + 1}`]),
    );
    assert.equal(warnings.length, 202);
  });
});
