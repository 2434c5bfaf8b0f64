import assert from 'node:assert/strict';
import fc from 'fast-check';
import { CARD, clustersOf } from '../../webview/board/layout';

type Pair = [number, number];

function missionsWith(count: number, deps: Pair[], conflicts: Pair[] = []) {
  return Array.from({ length: count }, (_, index) => ({
    id: `M${index}`,
    deps: [...new Set(deps.filter(([, to]) => to === index).map(([from]) => `M${from}`))],
    conflicts: [...new Set(conflicts.filter((pair) => pair.includes(index)).flat())]
      .filter((other) => other !== index)
      .map((other) => ({ with: `M${other}` })),
  }));
}

const everyPair = (count: number) =>
  Array.from({ length: count }, (_, to) => Array.from({ length: to }, (_, from): Pair => [from, to])).flat();

describe("the board's layout", () => {
  it('places every mission once, clear of the others and right of its dependencies', () => {
    const pairs = fc.subarray(everyPair(9), { maxLength: 12 });
    const order = fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7, 8], { minLength: 9 });
    fc.assert(
      fc.property(pairs, pairs, order, (forward, conflicts, names) => {
        const deps = forward.map(([from, to]): Pair => [names[from], names[to]]);
        const clusters = clustersOf(missionsWith(9, deps, conflicts));
        const cards = clusters.flatMap((cluster) => cluster.cards);
        assert.equal(cards.length, 9);
        const xOf = (index: number) => cards.find(({ id }) => id === `M${index}`).x;
        for (const [from, to] of deps) assert.ok(xOf(from) + CARD.width < xOf(to));
        const drawn = clusters.flatMap(({ lines }) => lines).filter(({ kind }) => kind === 'conflict');
        assert.equal(drawn.length, conflicts.length);
        for (const { cards, width, height } of clusters) {
          for (const card of cards) {
            assert.ok(card.x >= 0 && card.x + CARD.width <= width && card.y + CARD.height <= height);
            const touching = cards.filter(
              ({ x, y }) => Math.abs(x - card.x) < CARD.width && Math.abs(y - card.y) < CARD.height,
            );
            assert.deepEqual(touching, [card]);
          }
        }
      }),
      { seed: 7, numRuns: 60 },
    );
  });

  it('draws 200 missions that all overlap and conflict as one chain', () => {
    const [{ lines }, ...others] = clustersOf(missionsWith(200, everyPair(200), everyPair(200)));
    assert.deepEqual([lines.length, others.length], [199, 0]);
  });

  it('draws no line to the base, or to a mission that is not shown', () => {
    const [{ lines }] = clustersOf([{ id: 'M2', deps: ['M1'], conflicts: [{ with: 'main' }] }]);
    assert.deepEqual(lines, []);
  });
});
